// What each step of a check found.

import type { Check, Step } from '../../../index.js'
import { useCard } from '../context.js'
import type { Tone } from '../parts/notice.js'

const STEPS = ['server', 'account', 'membership'] as const
const TONES: Record<Step, Tone | undefined> = { ok: 'ok', failed: 'error', skipped: undefined }

export function Findings({ report }: { report: Check }) {
  const { t } = useCard()
  const { encrypted, memberCount, detail, waitSeconds } = report
  return (
    <div className="parley-stack" role="status">
      <div className="parley-badges">
        {STEPS.map((step) => (
          <span key={step} className="parley-badge parley-dotted" data-tone={TONES[report[step]]}>
            {t.check.finding(t.check.steps[step], t.check.outcomes[report[step]])}
          </span>
        ))}
        {encrypted != null && (
          <span className="parley-badge">{encrypted ? t.check.encrypted : t.check.unencrypted}</span>
        )}
        {memberCount != null && <span className="parley-badge">{t.check.members(memberCount)}</span>}
      </div>
      {detail && <p className="parley-error">{report.server === 'skipped' ? t.check.incomplete : t.details[detail]}</p>}
      {waitSeconds && <p className="parley-error">{t.status.wait(waitSeconds)}</p>}
    </div>
  )
}

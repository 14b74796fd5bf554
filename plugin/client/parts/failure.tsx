import { useCard } from '../context.js'
import { labelOf } from '../strings/label.js'
import type { Failure } from '../use-action.js'

/** Why a press did nothing, and the next step. */
export function FailureText({ failure }: { failure?: Failure }) {
  const { t } = useCard()
  if (!failure) return null
  const { detail, invalid, waitSeconds } = failure
  return (
    <p className="parley-error" role="alert">
      {detail ? t.details[detail] : invalid ? t.form.refused(labelOf(t, invalid)) : t.form.failed}
      {waitSeconds && ` ${t.status.wait(waitSeconds)}`}
    </p>
  )
}

import { useCard } from '../context.js'
import { labelOf } from '../strings/label.js'
import type { Failure } from '../use-action.js'

/** Why a press did nothing, and the next step. */
export function FailureText({ failure }: { failure?: Failure }) {
  const { t } = useCard()
  if (!failure) return null
  const { detail, invalid, conflict, waitSeconds } = failure
  const refusal = invalid ? t.form.refused(labelOf(t, invalid)) : conflict && t.form.conflict(labelOf(t, conflict))
  return (
    <p className="parley-error" role="alert">
      {detail ? t.details[detail] : (refusal ?? t.form.failed)}
      {waitSeconds && ` ${t.status.wait(waitSeconds)}`}
    </p>
  )
}

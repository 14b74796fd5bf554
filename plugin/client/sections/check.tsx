// "Check connection": tries the saved values, and offers the account's rooms and invitations.
import { useRef } from 'react'
import type { Check as Report } from '../../../index.js'
import { useCard } from '../context.js'
import { useForm } from '../use-draft.js'
import { Button } from '../parts/button.js'
import { FailureText } from '../parts/failure.js'
import { useAction } from '../use-action.js'
import { Invitations, JoinedRooms } from './choices.js'
import { Findings } from './findings.js'

export function Check({ picksRoom }: { picksRoom?: boolean }) {
  const { t, api, overview } = useCard()
  const draft = useForm()
  const [checking, answering] = [useAction<Report | undefined>(), useAction()]
  const block = useRef<HTMLDivElement>(null)
  const report = checking.result

  const check = async (): Promise<Report | undefined> => {
    answering.clear()
    return !draft.dirty || (await draft.save()) ? api('check') : undefined
  }
  const answer = async (endpoint: 'join' | 'leave', roomId: string): Promise<void> => {
    block.current?.querySelector('button')?.focus()
    await answering.run(() => api(endpoint, { roomId }))
    // Also after a failure, since the invitation may have been withdrawn.
    await checking.run(() => api('check'))
  }

  return (
    <div ref={block} className="parley-block">
      <div className="parley-line">
        <p className="parley-hint parley-grow">{picksRoom ? t.check.listHint : t.check.hint}</p>
        <Button disabled={checking.busy} onClick={() => void checking.run(check)}>
          {checking.busy ? t.check.busy : draft.dirty ? t.check.saveAndRun : picksRoom ? t.check.list : t.check.run}
        </Button>
      </div>
      {report && !draft.dirty && <Findings report={report} />}
      {picksRoom && report?.account === 'ok' && <JoinedRooms rooms={report.rooms} />}
      {/* With owners, the list of rooms has the invitations as they are now. */}
      {report && !overview.manyRooms && (
        <Invitations
          invitations={report.invitations}
          busy={answering.busy}
          onAnswer={(...args) => void answer(...args)}
        />
      )}
      <FailureText failure={answering.failure ?? (report ? undefined : checking.failure)} />
    </div>
  )
}

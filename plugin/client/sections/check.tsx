// "Check connection": tries the saved values, and offers the account's rooms and invitations.

import { useState } from 'react'
import type { Check as Report, Detail } from '../../../index.js'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { useAction } from '../use-action.js'
import { Findings } from './findings.js'
import { Invitations, Rooms } from './rooms.js'

export function Check() {
  const { t, api, draft } = useCard()
  const action = useAction()
  const [report, setReport] = useState<Report>()
  const [joinFailure, setJoinFailure] = useState<Detail>()

  const check = async (): Promise<void> => {
    setReport(undefined)
    setJoinFailure(undefined)
    if (!draft.dirty || (await draft.save())) setReport(await api('check'))
  }
  const join = async (roomId: string): Promise<void> => {
    const { detail } = await api('join', { roomId })
    setJoinFailure(detail)
    if (!detail) setReport(await api('check'))
  }

  return (
    <div className="parley-block">
      <div className="parley-line">
        <p className="parley-hint parley-grow">{t.check.hint}</p>
        <Button disabled={action.busy} onClick={() => action.run(check)}>
          {action.busy ? t.check.busy : draft.dirty ? t.check.saveAndRun : t.check.run}
        </Button>
      </div>
      {report && (
        <>
          <Findings report={report} />
          {report.account === 'ok' && <Rooms rooms={report.rooms} />}
          <Invitations
            invitations={report.invitations}
            busy={action.busy}
            onJoin={(id) => action.run(() => join(id))}
          />
        </>
      )}
      {(action.failed || joinFailure) && (
        <p className="parley-error" role="alert">
          {!action.failed && joinFailure ? `${t.check.joinFailed} ${t.details[joinFailure]}` : t.form.failed}
        </p>
      )}
    </div>
  )
}

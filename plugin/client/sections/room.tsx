// One room that the agent serves.
import type { RoomStatus } from '../../../index.js'
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { ConfirmButton } from '../parts/confirm.js'
import { Fields, MoreFields } from '../parts/fields.js'
import { useFold } from '../parts/fold.js'
import { Row } from '../parts/row.js'
import { SettingsForm } from '../parts/settings-form.js'
import { StateBadge } from '../parts/state-badge.js'
import { fill, workspaceName } from '../strings/label.js'
import type { Failure } from '../use-action.js'
import { useUnsaved } from '../use-draft.js'

export function Room({ room, onLeave }: { room: RoomStatus; onLeave: () => Promise<Failure> }) {
  const { t, api, overview } = useCard()
  const { roomId, main, encrypted, members, memberCount, state, detail, counters } = room
  const [open, setOpen] = useFold(roomId)
  const isUnsaved = useUnsaved(roomId)
  const view = overview.rooms[roomId]
  const name = room.name ?? roomId
  const others = `${members.join(', ')}${members.length < memberCount - 1 ? ', …' : ''}`
  const facts = [
    main && t.rooms.main,
    room.private && t.rooms.private,
    encrypted != null && (encrypted ? t.check.encrypted : t.check.unencrypted),
    memberCount > 0 && t.rooms.members(memberCount, others),
    view && !room.private && t.rooms.guests[view.guests],
    view?.approvers.length ? t.rooms.approvers(view.approvers.join(', ')) : undefined,
    view?.allowedSenders.length ? t.rooms.hears(view.allowedSenders.join(', ')) : undefined,
    room.workspaceId && t.rooms.workspace(workspaceName(t, overview, room.workspaceId)),
    view?.permissions,
    room.sessionId ? t.rooms.conversation(room.title) : t.rooms.noConversation,
    view?.tasks.length ? t.rooms.tasks(view.tasks.join(', ')) : undefined,
    (view?.tokens ?? 0) > 0 && t.rooms.tokens(view?.tokens.toLocaleString(), view?.dailyTokens?.toLocaleString()),
    counters.waiting > 0 && t.rooms.waiting(counters.waiting),
    counters.sendsPending > 0 && t.counters.sendsPending(counters.sendsPending),
  ]
  const lacksWorkspace = room.workspaceId && overview.workspaces.every(({ id }) => id !== room.workspaceId)
  const faults = [
    detail ? t.details[detail] : lacksWorkspace && t.details['workspace-not-found'],
    ...room.unreadable.map((it) => fill(t.unreadable[it.reason], it)),
  ].filter(Boolean)

  return (
    <Row name={name} facts={facts}>
      {isUnsaved && <span className="parley-badge">{t.form.unsaved}</span>}
      <StateBadge state={state} t={t} />
      <button
        type="button"
        className="parley-button"
        aria-label={`${t.rooms.manage}: ${name}`}
        aria-expanded={open}
        onClick={() => setOpen(() => !open)}
      >
        {t.rooms.manage}
      </button>
      {faults.length > 0 && <p className="parley-error">{faults.join(' ')}</p>}
      {room.unconfirmed && (
        <div className="parley-below">
          <div className="parley-line">
            <p className="parley-hint parley-grow">{t.rooms.unconfirmed}</p>
            <ActionButton label={`${t.rooms.confirm}: ${name}`} work={() => api('confirmRoom', { roomId })}>
              {t.rooms.confirm}
            </ActionButton>
          </div>
        </div>
      )}
      {open && (
        <div className="parley-below">
          <SettingsForm of={roomId}>
            <p className="parley-lead parley-hint">
              {t.rooms.ownHint} <bdi>{roomId}</bdi>
            </p>
            <Fields group="room" />
            <MoreFields group="moreRoom" name={roomId} />
            <div className="parley-block">
              <div className="parley-buttons">
                <ConfirmButton warning={t.rooms.resetWarning} work={() => api('saveRoom', { roomId, settings: null })}>
                  {t.rooms.reset}
                </ConfirmButton>
                <ConfirmButton warning={t.rooms.leaveWarning} work={onLeave}>
                  {t.rooms.leave}
                </ConfirmButton>
              </div>
            </div>
          </SettingsForm>
        </div>
      )}
    </Row>
  )
}

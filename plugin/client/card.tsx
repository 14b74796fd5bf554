// The frame, with the state of the bridge in its header.
import { useEffect, useRef, useState, useSyncExternalStore } from 'react'
import type { Api } from './api.js'
import { Body } from './body.js'
import { CardContext } from './context.js'
import type { LanguageStore, Placement } from './host.js'
import { Chevron } from './parts/chevron.js'
import { Notice } from './parts/notice.js'
import { StateBadge } from './parts/state-badge.js'
import { en } from './strings/en.js'
import { zh } from './strings/zh.js'
import { useUnsaved } from './use-draft.js'
import { useOverview } from './use-overview.js'
import { useSheet } from './use-sheet.js'

export function Card({ api, languages, placement }: { api: Api; languages: LanguageStore; placement: Placement }) {
  const t = { en, zh }[useSyncExternalStore(languages.subscribe, languages.get)]
  const [open, setOpen] = useState(placement === 'page')
  const frame = useRef<HTMLLIElement & HTMLDivElement>(null)
  const sheet = useRef<HTMLDivElement>(null)
  const { answer, offline, saves, refresh } = useOverview(api, sheet)
  const isUnsaved = useUnsaved()
  useSheet(frame, sheet, open)
  // It is the last in DSH's list, so it would unfold out of sight.
  useEffect(() => {
    if (open && placement === 'list') frame.current?.scrollIntoView({ block: 'start' })
  }, [open, placement])

  const overview = answer && 'settings' in answer ? answer : undefined
  const outage = answer && !('settings' in answer) ? answer : undefined
  const revision = JSON.stringify([
    saves,
    overview?.settings,
    overview?.credentials.DSH_MATRIX_PASSWORD,
    overview?.credentials.DSH_MATRIX_ACCESS_TOKEN,
  ])
  const Frame = placement === 'list' ? 'li' : 'div'

  return (
    <Frame ref={frame} className="parley-card" data-open={open}>
      <div ref={sheet} className="parley-sheet">
        <button type="button" className="parley-header" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="parley-grow">
            <span className="parley-title">{t.title}</span>
            <span className="parley-description">{t.description}</span>
          </span>
          {isUnsaved && <span className="parley-badge">{t.form.unsaved}</span>}
          {answer && !offline && !overview?.onlyCrosstalk && (
            <StateBadge state={overview?.firstRun ? 'missing-settings' : answer.readiness.state} t={t} />
          )}
          <Chevron />
        </button>
        {open && (
          <div className="parley-body">
            {offline && <Notice tone="error">{t.status.offline}</Notice>}
            {!answer && !offline && <Notice>{t.status.loading}</Notice>}
            {outage?.readiness.detail && (
              <Notice tone="error">
                {t.details[outage.readiness.detail]} {t.status.platform(outage.platform)}
              </Notice>
            )}
            {overview && (
              <CardContext.Provider value={{ api, t, overview, revision, refresh }}>
                <Body offline={offline} />
              </CardContext.Provider>
            )}
          </div>
        )}
      </div>
    </Frame>
  )
}

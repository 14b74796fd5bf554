// The frame. It holds the state, so that folding the card loses no edits.

import { useRef, useState, useSyncExternalStore } from 'react'
import type { Api } from './api.js'
import { CardContext } from './context.js'
import { Form } from './form.js'
import type { LanguageStore, Placement } from './host.js'
import { Chevron } from './parts/chevron.js'
import { Notice } from './parts/notice.js'
import { StateBadge } from './parts/state-badge.js'
import { en } from './strings/en.js'
import { zh } from './strings/zh.js'
import { useDraft } from './use-draft.js'
import { useOverview } from './use-overview.js'

export function Card({ api, languages, placement }: { api: Api; languages: LanguageStore; placement: Placement }) {
  const t = { en, zh }[useSyncExternalStore(languages.subscribe, languages.get)]
  const [open, setOpen] = useState(placement === 'page')
  const header = useRef<HTMLButtonElement>(null)
  const { answer, offline, refresh } = useOverview(api, header)
  const overview = answer && 'settings' in answer ? answer : undefined
  const outage = answer && !('settings' in answer) ? answer : undefined
  const draft = useDraft(api, overview?.settings ?? {}, refresh)
  const Frame = placement === 'list' ? 'li' : 'div'

  return (
    <Frame className="parley-card" data-open={open}>
      <button ref={header} type="button" className="parley-header" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="parley-grow">
          <span className="parley-title">{t.title}</span>
          <span className="parley-description">{t.description}</span>
        </span>
        {draft.dirty && <span className="parley-badge">{t.form.unsaved}</span>}
        {answer && !offline && <StateBadge state={answer.readiness.state} t={t} />}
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
            <CardContext.Provider value={{ api, t, overview, draft, refresh }}>
              <Form offline={offline} />
            </CardContext.Provider>
          )}
        </div>
      )}
    </Frame>
  )
}

// Every saved setting, in folds that share one Save.
import { useCard } from '../context.js'
import { type Group, GROUPS } from '../fields.js'
import { Fields } from '../parts/fields.js'
import { Fold, useFold } from '../parts/fold.js'
import { Footer, Form } from '../parts/form.js'
import { useDraft } from '../use-draft.js'
import { Check } from './check.js'
import { Device } from './device.js'
import { Kept } from './kept.js'
import { Recommended } from './recommended.js'
import { RoomSettings } from './room-settings.js'

export function Settings() {
  const { t, api, overview } = useCard()
  const draft = useDraft('settings', overview.settings, (changes) => api('save', changes))
  const isOpen = [useFold('account'), useFold('everyRoom'), useFold('mainRoom')].some(([open]) => open)

  const fold = (group: Group & keyof typeof t.folds) => {
    const has = (key?: string): boolean => GROUPS[group].some((name) => name === key)
    const field = overview.firstRun ? undefined : overview.readiness.field
    return {
      name: group,
      title: t.folds[group],
      attention: has(draft.failure?.invalid) ? draft.failure : has(field) && field,
    }
  }

  return (
    <>
      <Form draft={draft}>
        <Fold {...fold('account')}>
          <Fields group="account" />
          <Check />
          <Device />
        </Fold>
        <Fold {...fold('everyRoom')}>
          <Fields group="everyRoom" />
        </Fold>
        <Fold {...fold('mainRoom')}>
          <p className="parley-lead parley-hint">{t.rooms.mainHint}</p>
          <Recommended />
          <Fields group="mainRoom" />
          <Kept />
        </Fold>
        {(isOpen || draft.dirty) && <Footer />}
      </Form>
      {overview.manyRooms && (
        <Fold name="others" title={t.folds.others}>
          <RoomSettings roomId="*" />
        </Fold>
      )}
    </>
  )
}

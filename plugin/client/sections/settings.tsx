// The defaults for all rooms, the main room, and the account.
import { useCard } from '../context.js'
import type { Group } from '../fields.js'
import { Button } from '../parts/button.js'
import { Fields, isIn, MoreFields } from '../parts/fields.js'
import { Fold, useFold } from '../parts/fold.js'
import { SettingsForm } from '../parts/settings-form.js'
import { useUnsaved } from '../use-draft.js'
import { Check } from './check.js'
import { Device } from './device.js'
import { Kept } from './kept.js'
import { Recommended } from './recommended.js'
import { Unserved } from './unserved.js'

export function Settings() {
  const { t, overview } = useCard()
  const [wantsMain, setWantsMain] = useFold('mainRoom')
  const showsMain = [useUnsaved('main'), overview.hasMain, wantsMain].includes(true)
  const field = overview.firstRun || overview.onlyCrosstalk ? undefined : overview.readiness.field
  const attention = (...groups: Group[]) => groups.some((group) => isIn(group, field)) && field

  return (
    <>
      <Fold name="defaults" form="*" title={t.folds.defaults} attention={attention('defaults', 'moreDefaults')}>
        <SettingsForm of="*">
          <p className="parley-lead parley-hint">{t.rooms.defaultsHint}</p>
          <Fields group="defaults" />
          <MoreFields group="moreDefaults" name="*" />
          <Unserved />
          {!showsMain && (
            <div className="parley-block">
              <div className="parley-line">
                <p className="parley-hint parley-grow">{t.rooms.mainHint}</p>
                <Button onClick={() => setWantsMain(() => true)}>{t.rooms.addMain}</Button>
              </div>
            </div>
          )}
        </SettingsForm>
      </Fold>
      {showsMain && (
        <Fold name="mainRoom" form="main" title={t.folds.mainRoom} attention={attention('mainRoom')}>
          <SettingsForm of="main">
            <p className="parley-lead parley-hint">{t.rooms.mainHint}</p>
            <Check picksRoom />
            <Recommended />
            <Fields group="mainRoom" />
            <Kept />
          </SettingsForm>
        </Fold>
      )}
      <Fold name="account" form="account" title={t.folds.account} attention={attention('account')}>
        <SettingsForm of="*" name="account">
          <Fields group="account" />
          <Check />
          <Device />
        </SettingsForm>
      </Fold>
    </>
  )
}

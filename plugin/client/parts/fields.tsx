import { type Group, GROUPS, isSetting } from '../fields.js'
import { Credential } from './credential.js'
import { Setting } from './setting.js'

export function Fields({ group }: { group: Group }) {
  return GROUPS[group].map((key) =>
    isSetting(key) ? <Setting key={key} name={key} /> : <Credential key={key} name={key} />,
  )
}

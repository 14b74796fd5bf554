import { useCard } from '../context.js'
import { type Group, GROUPS, isSetting } from '../fields.js'
import { useForm } from '../use-draft.js'
import { Credential } from './credential.js'
import { Fold } from './fold.js'
import { Setting } from './setting.js'

export function Fields({ group }: { group: Group }) {
  return GROUPS[group].map((key) =>
    isSetting(key) ? <Setting key={key} name={key} /> : <Credential key={key} name={key} />,
  )
}

export const isIn = (group: Group, key?: string): boolean => GROUPS[group].some((name) => name === key)

/** The fields that few people need. They unfold when one of them needs attention. */
export function MoreFields({ group, name }: { group: Group; name: string }) {
  const { t, overview } = useCard()
  const { failure } = useForm()
  const { field } = overview.readiness
  const attention = isIn(group, failure?.invalid ?? failure?.conflict)
    ? failure
    : name === '*' && isIn(group, field) && field
  return (
    <Fold name={`more ${name}`} title={t.folds.more} attention={attention}>
      <Fields group={group} />
    </Fold>
  )
}

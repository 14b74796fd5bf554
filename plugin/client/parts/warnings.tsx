import type { SettingWarning } from '../../../index.js'
import { useCard } from '../context.js'
import { fill, labelOf } from '../strings/label.js'
import { Notice } from './notice.js'

export function Warnings({ warnings = [] }: { warnings?: SettingWarning[] }) {
  const { t } = useCard()
  if (!warnings.length) return null
  return (
    <Notice tone="warning">
      {warnings.map((warning, index) => (
        <p key={index}>
          {fill(t.warnings[warning.kind], { ...warning, key: labelOf(t, warning.key) })}
          {warning.suggestion && warning.kind !== 'misspelt' && ` ${fill(t.suggestion, warning)}`}
        </p>
      ))}
    </Notice>
  )
}

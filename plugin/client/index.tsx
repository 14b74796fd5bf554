// The browser half of the plugin.

import type { Api } from './api.js'
import css from './card.css'
import { Card } from './card.js'
import type { Context } from './dsh.js'
import { connectRpc, PACKAGE, placeCard, watchLanguage } from './host.js'
import { isAnyUnsaved } from './use-draft.js'

// The only services that every release has. A missing one would stop the whole page.
export const inject = ['slots', 'locale', 'connection']

export function apply(ctx: Context): void {
  ctx.effect(() => {
    const style = document.createElement('style')
    // DSH gives an unmarked style to whichever plugin loads next.
    style.dataset.plugin = PACKAGE
    style.textContent = css
    document.head.append(style)
    return () => style.remove()
  })
  ctx.effect(() => {
    // The browser then asks before it drops the page.
    const warn = (event: Event): void => void (isAnyUnsaved() && event.preventDefault())
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  })
  const api = connectRpc(ctx) as Api
  const languages = watchLanguage(ctx)
  placeCard(ctx, (placement) => <Card api={api} languages={languages} placement={placement} />)
}

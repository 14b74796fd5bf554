// A sign-in through the browser. Its code, or why it failed, is drawn beside the button that began it.
import { useEffect, useRef } from 'react'
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Notice } from '../parts/notice.js'
import { useKept } from '../use-kept.js'

type Place = 'status' | 'set-up' | 'device'

/** One that another tab has begun is shown with the status. */
export const useSignInPlace = () => useKept<Place>('sign-in place', 'status')

export function BrowserSignIn({ place }: { place: Place }) {
  const { t, api, overview } = useCard()
  const [begunAt] = useSignInPlace()
  const { address, code, detail } = (begunAt === place && overview.readiness.browserSignIn) || {}
  const link = useRef<HTMLAnchorElement>(null)
  useEffect(() => link.current?.focus(), [code])

  if (detail) return <Notice tone="error">{t.details[detail]}</Notice>
  if (!code) return null
  return (
    <Notice tone="info">
      <p>{t.browser.steps}</p>
      <a ref={link} href={address} target="_blank" rel="noreferrer">
        {address}
      </a>
      <strong className="parley-code">{code}</strong>
      <ActionButton work={() => api('cancelSetUp')}>{t.form.cancel}</ActionButton>
    </Notice>
  )
}

/** For the account that is saved. */
export function BrowserButton({ place }: { place: Place }) {
  const { t, api } = useCard()
  const [, setPlace] = useSignInPlace()
  return <ActionButton work={() => (setPlace(() => place), api('signInWithBrowser'))}>{t.browser.start}</ActionButton>
}

// The code of a sign-in through the browser, or why the last one failed.
import { useCard } from '../context.js'
import { Notice } from '../parts/notice.js'

export function BrowserSignIn() {
  const { t, overview } = useCard()
  const { address, code, detail } = overview.readiness.browserSignIn ?? {}
  if (detail) return <Notice tone="error">{t.details[detail]}</Notice>
  if (!code) return null
  return (
    <Notice tone="info">
      <p>{t.browser.steps}</p>
      <a href={address} target="_blank" rel="noreferrer">
        {address}
      </a>
      <strong className="parley-code">{code}</strong>
    </Notice>
  )
}

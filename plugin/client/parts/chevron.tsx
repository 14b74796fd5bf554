/** Turns over inside an expanded button. */
export function Chevron() {
  return (
    <svg className="parley-chevron" width="14" height="14" viewBox="0 0 14 14" aria-hidden>
      <path d="M2.75 5 7 9.25 11.25 5" fill="none" stroke="currentColor" strokeWidth="1.2" strokeLinejoin="round" />
    </svg>
  )
}

import type { ReactNode } from 'react'

interface Props {
  children: ReactNode
  /** The accessible name, where the text alone does not say what the button acts on. */
  label?: string
  submit?: boolean
  disabled?: boolean
  onClick?: () => void
}

/** Never natively disabled, which would drop the keyboard's focus just after a press. */
export function Button({ children, label, submit, disabled, onClick }: Props) {
  return (
    <button
      type={submit ? 'submit' : 'button'}
      className="parley-button"
      aria-label={label}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      {children}
    </button>
  )
}

import { useEffect, useRef } from 'react'
import type { Wiring } from './field.js'

interface Props extends Wiring {
  value: string
  disabled?: boolean
  placeholder?: string
  onInput: (value: string) => void
}

export function SecretInput({ value, onInput, ...rest }: Props) {
  const input = useRef<HTMLInputElement>(null)

  // React would copy a controlled value into the page's markup.
  useEffect(() => {
    if (input.current) input.current.value = value
  }, [value])

  return (
    <input
      {...rest}
      ref={input}
      type="password"
      className="parley-input"
      autoComplete="new-password"
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  )
}

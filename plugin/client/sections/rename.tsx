// Gives a conversation another name.
import { type FormEvent, useRef, useState } from 'react'
import type { RenameError } from '../../../index.js'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { FailureText } from '../parts/failure.js'
import { type Failure, useAction } from '../use-action.js'

export function Rename({ name, reference }: { name: string; reference: string }) {
  const { t, api } = useCard()
  const [typed, setTyped] = useState<string>()
  const action = useAction<Failure & { error?: RenameError }>()
  const opener = useRef<HTMLButtonElement>(null)

  const submit = (event: FormEvent): void => {
    event.preventDefault()
    void action
      .run(() => api('rename', { ref: reference, name: typed ?? '' }))
      .then((result) => {
        if (!result || result.error) return
        setTyped(undefined)
        opener.current?.focus()
      })
  }

  return (
    <>
      <button
        ref={opener}
        type="button"
        className="parley-button"
        aria-label={`${t.peers.rename}: ${name}`}
        aria-expanded={typed !== undefined}
        onClick={() => setTyped(typed === undefined ? name : undefined)}
      >
        {t.peers.rename}
      </button>
      {typed !== undefined && (
        <form className="parley-line parley-below" onSubmit={submit}>
          <input
            autoFocus
            className="parley-input"
            aria-label={t.peers.newName}
            value={typed}
            onChange={(event) => (setTyped(event.target.value), action.clear())}
          />
          <Button submit disabled={action.busy}>
            {t.peers.setName}
          </Button>
        </form>
      )}
      {action.result?.error && (
        <p className="parley-error" role="alert">
          {t.peers.refusals[action.result.error]}
        </p>
      )}
      <FailureText failure={action.failure} />
    </>
  )
}

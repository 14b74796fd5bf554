import { type Failure, useAction } from '../use-action.js'
import { Button } from './button.js'
import { FailureText } from './failure.js'

/** A button that makes one call to the host, with the cause beside it if that fails. */
export function ActionButton({
  children,
  label,
  work,
}: {
  children: string
  label?: string
  work: () => Promise<Failure>
}) {
  const action = useAction()
  return (
    <>
      <Button label={label} disabled={action.busy} onClick={() => void action.run(work)}>
        {children}
      </Button>
      <FailureText failure={action.failure} />
    </>
  )
}

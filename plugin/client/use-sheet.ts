// On a phone DSH leaves a card about 100 px, so there the open card covers the screen instead.
import { type RefObject, useEffect, useState } from 'react'

const NARROWEST = 300

export function useSheet(frame: RefObject<HTMLElement>, sheet: RefObject<HTMLElement>, open: boolean): void {
  const [narrow, setNarrow] = useState(false)

  useEffect(() => {
    // A card that DSH has hidden has no width.
    const observer = new ResizeObserver(([entry]) =>
      setNarrow(Boolean(entry?.contentRect.width && entry.contentRect.width < NARROWEST)),
    )
    if (frame.current) observer.observe(frame.current)
    return () => observer.disconnect()
  }, [frame])

  useEffect(() => {
    const element = sheet.current
    if (!element?.showPopover || !open || !narrow) return
    const focused = document.activeElement
    // The top layer is the only place that DSH's dialog neither clips nor moves.
    element.popover = 'manual'
    element.showPopover()
    if (focused instanceof HTMLElement) focused.focus()
    return () => void (element.popover = null)
  }, [sheet, open, narrow])
}

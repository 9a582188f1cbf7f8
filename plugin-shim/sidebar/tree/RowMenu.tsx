import { Menu } from '@deepseek-ai/dsh-client-ui-primitives'
import { useCallback, useEffect } from 'react'
import type { Action } from './view'

export interface OpenMenu {
  actions: Action[]
  at: DOMRect
  row: HTMLElement | null
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, Tab: 1 }

const menuItems = () => [...document.querySelectorAll<HTMLElement>('[role=menu] [role=menuitem]:not(:disabled)')]

/** The host's menu, with the keyboard handling that rc.8's lacks. */
export function RowMenu({ menu: { actions, at, row }, onClose }: { menu: OpenMenu; onClose(): void }) {
  useEffect(() => {
    // The menu is hidden, and so cannot take the focus, until the host has placed it.
    const frame = requestAnimationFrame(() => menuItems()[0]?.focus())
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key === 'Escape') row?.focus()
      if (!(event.key in STEPS)) return
      event.preventDefault()
      event.stopPropagation()
      const items = menuItems()
      const step = event.shiftKey ? -STEPS[event.key] : STEPS[event.key]
      items.at((items.indexOf(document.activeElement as HTMLElement) + step) % items.length)?.focus()
    }
    addEventListener('keydown', onKeyDown, true)
    return () => {
      cancelAnimationFrame(frame)
      removeEventListener('keydown', onKeyDown, true)
    }
  }, [row, at])

  return (
    <Menu
      open
      portal
      anchor={null}
      getAnchorRect={useCallback(() => at, [at])}
      items={actions.map(({ label, icon: Glyph, danger, disabled }, index) => ({ id: String(index), label, icon: <Glyph size={16} />, danger, disabled }))}
      onClose={onClose}
      onSelect={(index) => {
        onClose()
        row?.focus()
        actions[Number(index)].run()
      }}
    />
  )
}

import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import type { CSSProperties, KeyboardEvent, MouseEvent } from 'react'
import { useApp } from '../app'
import { IconButton, TOOLTIP_DELAY_MS } from '../IconButton'
import { icons } from '../icons'
import type { Row } from '../model/rows'
import type { OpenMenu } from './RowMenu'
import { SessionMark } from './sessions'
import type { RowView } from './view'

interface Props {
  row: Row
  view: RowView
  box: CSSProperties
  wide: boolean
  /** The one row that Tab reaches. */
  active: boolean
  onFocus(): void
  onMenu(menu: OpenMenu): void
}

export function TreeRow({ row, view, box, wide, active, onFocus, onMenu }: Props) {
  const { t, setFolded } = useApp()
  const { button, menu } = view
  const tabIndex = active ? 0 : -1
  const activate = () => (row.expanded === undefined ? view.activate?.() : setFolded(row.key, row.expanded))

  function openMenu(event: MouseEvent | KeyboardEvent, at = event.currentTarget.getBoundingClientRect()) {
    if (!menu) return
    event.preventDefault()
    event.stopPropagation()
    onMenu({ actions: menu, at, row: event.currentTarget.closest('[role=treeitem]') })
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'ContextMenu' || (event.shiftKey && event.key === 'F10')) return openMenu(event)
    if (event.target !== event.currentTarget || (event.key !== 'Enter' && event.key !== ' ')) return
    event.preventDefault()
    activate()
  }

  const mark = row.mark && <SessionMark mark={row.mark} />
  const content = wide ? (
    <>
      <span className="dwt-glyph">{view.icon}</span>
      {row.expanded !== undefined && <span className="dwt-glyph dwt-chevron"><icons.chevron size={14} /></span>}
      <span className="dwt-text">
        <span className="dwt-line">
          <span className="dwt-label">{view.label}</span>
          {view.beside}
          <span className="dwt-trailing">{mark ?? view.trailing}</span>
          <span className="dwt-actions" onClick={(event) => event.stopPropagation()}>
            {menu && <IconButton icon={icons.more} label={t('menu', { name: view.label })} tabIndex={tabIndex} aria-haspopup="menu" onClick={openMenu} />}
            {button && <IconButton icon={button.icon} label={button.label} tabIndex={tabIndex} onClick={button.run} />}
          </span>
        </span>
        {view.below && <span className="dwt-below">{view.below}</span>}
      </span>
    </>
  ) : (
    <>
      {view.railIcon ?? view.icon}
      {mark && <span className="dwt-corner">{mark}</span>}
    </>
  )

  const tooltip = [view.label, ...(view.tooltip ?? [])].filter(Boolean).join('\n')
  return (
    <Tooltip label={tooltip} delayMs={TOOLTIP_DELAY_MS} maxWidth={360} disabled={wide && !view.tooltip}>
      <div
        role="treeitem"
        className="dwt-row"
        data-kind={row.item.kind}
        aria-label={view.label}
        aria-level={row.level}
        aria-posinset={row.position}
        aria-setsize={row.siblings}
        aria-expanded={row.expanded}
        aria-selected={view.selected}
        tabIndex={tabIndex}
        style={box}
        onFocus={onFocus}
        onClick={activate}
        onKeyDown={onKeyDown}
        onContextMenu={(event) => openMenu(event, new DOMRect(event.clientX, event.clientY))}
      >
        {content}
      </div>
    </Tooltip>
  )
}

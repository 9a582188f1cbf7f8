// Only the rows near the viewport are in the page, so its size does not depend on the number of sessions.
import { type KeyboardEvent, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { useApp } from '../app'
import { useNow, useTails } from '../model/hooks'
import type { Row } from '../model/rows'
import { describe } from './describe'
import { type OpenMenu, RowMenu } from './RowMenu'
import { TreeRow } from './TreeRow'
import type { Surroundings } from './view'

const OVERSCAN_PX = 400
const ONE_LINE_PX = 32
const TWO_LINES_PX = 46
const RAIL_PX = 36
/** The host's endpoint takes no more, which only a very tall window reaches. */
const MAX_TAILS = 100

function layOut(rows: Row[], wide: boolean) {
  let total = 0
  const boxes = rows.map((row) => {
    const { item } = row
    const twoLines = item.kind === 'task' || ('session' in item && !item.session.blank)
    const height = wide ? (twoLines ? TWO_LINES_PX : ONE_LINE_PX) : RAIL_PX
    total += height
    return { row, top: total - height, height }
  })
  return { boxes, total }
}

export function Tree({ rows, wide, ...rest }: { rows: Row[]; wide: boolean } & Omit<Surroundings, 'app' | 'now' | 'tails'>) {
  const app = useApp()
  const scroller = useRef<HTMLDivElement>(null)
  const [scrollTop, setScrollTop] = useState(0)
  const [menu, setMenu] = useState<OpenMenu>()
  const [cursor, setCursor] = useState<{ key?: string; takeFocus?: boolean }>({})
  const { boxes, total } = useMemo(() => layOut(rows, wide), [rows, wide])

  const active = rows.find(({ key }) => key === cursor.key) ?? rows[0]
  const isNear = (top: number) => top > scrollTop - OVERSCAN_PX && top < scrollTop + screen.height + OVERSCAN_PX
  const drawn = boxes.filter(({ row, top }) => row === active || isNear(top))
  const onScreen = wide ? drawn.flatMap(({ row: { item } }) => (item.kind === 'session' ? [item.session] : [])) : []
  const surroundings = { ...rest, app, now: useNow(), tails: useTails(app.call, onScreen.slice(0, MAX_TAILS)) }

  useLayoutEffect(() => {
    if (cursor.takeFocus) scroller.current?.querySelector<HTMLElement>('[role=treeitem][tabindex="0"]')?.focus()
  }, [cursor])

  function onKeyDown(event: KeyboardEvent) {
    const index = rows.indexOf(active)
    const moveTo = (key?: string) => key && setCursor({ key, takeFocus: true })
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(rows[index + 1]?.key),
      ArrowUp: () => moveTo(rows[index - 1]?.key),
      Home: () => moveTo(rows[0].key),
      End: () => moveTo(rows.at(-1)?.key),
      ArrowRight: () => (active.expanded === false ? app.setFolded(active.key, false) : active.expanded && moveTo(rows[index + 1].key)),
      ArrowLeft: () => (active.expanded ? app.setFolded(active.key, true) : moveTo(active.parent)),
    }
    if (!(event.key in keys) || event.altKey || event.metaKey || event.ctrlKey) return
    event.preventDefault()
    keys[event.key]()
  }

  return (
    <>
      <div ref={scroller} className="dwt-scroller" onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}>
        <div role="tree" aria-label={app.t('projects')} className="dwt-tree" style={{ height: total }} onKeyDown={onKeyDown}>
          {drawn.map(({ row, top, height }) => (
            <TreeRow
              key={row.key}
              row={row}
              view={describe(row, surroundings)}
              box={{ top, height }}
              wide={wide}
              active={row === active}
              onFocus={() => row.key !== cursor.key && setCursor({ key: row.key })}
              onMenu={setMenu}
            />
          ))}
        </div>
      </div>
      {menu && <RowMenu menu={menu} onClose={() => setMenu(undefined)} />}
    </>
  )
}

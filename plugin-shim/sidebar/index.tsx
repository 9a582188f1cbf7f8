import { Host } from './host/host'
import type { Context, SlotProps } from './host/types'
import { en } from './locale/en'
import { zh } from './locale/zh'
import { callThrough, loadTasks } from './model/api'
import { followChanges, Resource } from './model/live'
import { type Services, Sidebar } from './Sidebar'
import dialogStyles from './dialogs/dialogs.css'
import treeStyles from './tree/tree.css'

const SLOT = 'sidebar.workspaces'
const NAMESPACE = 'dsh-worktrees'

export const inject = ['slots', 'sessions', 'workspaces', 'locale', 'connection']

export function apply(ctx: Context): void {
  const host = new Host(ctx)
  const call = callThrough(host)
  const lineage = new Resource(() => call('lineage'))
  const tasks = new Resource(() => loadTasks(call))
  const refresh = () => void Promise.all([lineage.refresh(), tasks.refresh()])
  const services: Services = { host, call, lineage, tasks, refresh }

  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  ctx.effect(() => {
    const style = Object.assign(document.createElement('style'), { textContent: treeStyles + dialogStyles })
    document.head.append(style)
    return () => style.remove()
  })

  // The lowest priority renders, and the host's own list has 0.
  const takeSlot = () => ctx.slots.register({ name: SLOT, priority: -1, locale: NAMESPACE }, (slot: SlotProps) => <Sidebar slot={slot} services={services} />)
  ctx.effect(() => {
    const stop = new AbortController()
    let leaveSlot: (() => void) | undefined
    void followChanges(call, stop.signal, (wanted) => {
      if (wanted && leaveSlot) refresh()
      else if (wanted) leaveSlot = ctx.slots.inject(SLOT, takeSlot)
      else {
        leaveSlot?.()
        leaveSlot = undefined
      }
    })
    return () => stop.abort()
  })
}

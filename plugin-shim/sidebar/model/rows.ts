// Turns the groups into the flat list of rows that is on show.
import type { Mark, Session } from '../host/host'
import type { Project, Task } from './api'
import type { Groups, Place } from './groups'

const SESSIONS_SHOWN = 5
const MARKS_BY_URGENCY: Mark[] = ['waiting', 'running', 'unseen']

export type Item =
  | { kind: 'project'; project: Project }
  | { kind: 'others' }
  | { kind: 'strays' }
  | { kind: 'place'; place: Place }
  | { kind: 'session'; session: Session; place?: Place }
  | { kind: 'archived'; session: Session }
  | { kind: 'more'; hidden: number }
  | { kind: 'tasks'; tasks: Task[] }
  | { kind: 'task'; task: Task; project: Project }

export interface Row {
  key: string
  item: Item
  level: number
  parent?: string
  position: number
  siblings: number
  /** Undefined for a row that has nothing to fold. */
  expanded?: boolean
  /** The most urgent mark that folding hides. */
  mark?: Mark
}

export interface Node {
  key: string
  item: Item
  children?: Node[]
}

const sessionNodes = (sessions: Session[], place?: Place): Node[] => sessions.map((session) => ({ key: `session:${session.id}`, item: { kind: 'session', session, place } }))

export const placeKey = (path: string): string => `place:${path}`
export const projectKey = (project: Project): string => `project:${project.root}`

const placeNode = (place: Place): Node => ({ key: placeKey(place.path), item: { kind: 'place', place }, children: sessionNodes(place.sessions, place) })

export function toNodes({ projects, others, strays }: Groups): Node[] {
  const nodes = projects.map(({ project, places, tasks }): Node => {
    const children = places.map(placeNode)
    const taskNodes = tasks.map((task): Node => ({ key: `task:${task.id}`, item: { kind: 'task', task, project } }))
    if (tasks.length > 0) children.push({ key: `tasks:${project.root}`, item: { kind: 'tasks', tasks }, children: taskNodes })
    return { key: projectKey(project), item: { kind: 'project', project }, children }
  })
  const rest = others.map(placeNode)
  if (strays.length > 0) rest.push({ key: 'strays', item: { kind: 'strays' }, children: sessionNodes(strays) })
  return rest.length > 0 ? [...nodes, { key: 'others', item: { kind: 'others' }, children: rest }] : nodes
}

export const archivedNodes = (sessions: Session[]): Node[] => sessions.map((session) => ({ key: `archived:${session.id}`, item: { kind: 'archived', session } }))

function searchable(item: Item): (string | null | undefined)[] {
  if (item.kind === 'project') return [item.project.name, item.project.origin]
  if (item.kind === 'place') return [item.place.label, item.place.worktree?.branch, item.place.note]
  if (item.kind === 'task') return [item.task.task]
  return 'session' in item && !item.session.blank ? [item.session.title] : []
}

/** The nodes that match, with all below them and the way to them. */
export function search(nodes: Node[], query: string, snippets: Map<string, string>): Node[] {
  const wanted = query.toLowerCase()
  return nodes.flatMap((node) => {
    const { item } = node
    if (searchable(item).some((text) => text?.toLowerCase().includes(wanted)) || ('session' in item && snippets.has(item.session.id))) return [node]
    const children = search(node.children ?? [], query, snippets)
    return children.length > 0 ? [{ ...node, children }] : []
  })
}

const hasMark = ({ item, children }: Node, mark: Mark): boolean => (item.kind === 'session' ? item.session.mark === mark : (children ?? []).some((child) => hasMark(child, mark)))

/** A long list of sessions shows its newest and any that want attention, until the person asks for all. */
function shorten({ key, children = [] }: Node, showsAll: (key: string) => boolean): Node[] {
  const moreKey = `more:${key}`
  if (showsAll(moreKey)) return children
  const shown = children.filter(({ item }, index) => item.kind !== 'session' || index < SESSIONS_SHOWN || item.session.mark || item.session.current)
  const hidden = children.length - shown.length
  return hidden > 0 ? [...shown, { key: moreKey, item: { kind: 'more', hidden } }] : shown
}

export function flatten(nodes: Node[], folds: Set<string>, showsAll: (key: string) => boolean): Row[] {
  const rows: Row[] = []
  const visit = (siblings: Node[], level: number, parent?: string) => {
    siblings.forEach((node, index) => {
      const { key, item, children } = node
      const expanded = children?.length ? !folds.has(key) : undefined
      const mark = expanded === false ? MARKS_BY_URGENCY.find((each) => hasMark(node, each)) : undefined
      rows.push({ key, item, level, parent, position: index + 1, siblings: siblings.length, expanded, mark })
      if (expanded) visit(shorten(node, showsAll), level + 1, key)
    })
  }
  visit(nodes, 1)
  return rows
}

import { Toast } from '@deepseek-ai/dsh-client-ui-primitives'
import { Fragment, type ReactElement, useCallback, useEffect, useMemo, useState, useSyncExternalStore } from 'react'
import { type App, AppContext } from './app'
import { Notice } from './dialogs/Dialog'
import { Header, type View } from './Header'
import { type Host, useSessions } from './host/host'
import type { SlotProps } from './host/types'
import { type Call, type Lineage, messageOf, type Tasks } from './model/api'
import { group } from './model/groups'
import { useFolds, useSnippets } from './model/hooks'
import type { Resource } from './model/live'
import { archivedNodes, flatten, search, toNodes } from './model/rows'
import { Tree } from './tree/Tree'

export interface Services {
  host: Host
  call: Call
  lineage: Resource<Lineage>
  tasks: Resource<Tasks>
  refresh(): void
}

export function Sidebar({ slot, services }: { slot: SlotProps; services: Services }) {
  const { host, call, refresh } = services
  const { t } = slot
  const sessions = useSessions(slot)
  const workspaces = slot.useWorkspaces((state) => state)
  const lineage = useSyncExternalStore(services.lineage.subscribe, services.lineage.getSnapshot)
  const tasks = useSyncExternalStore(services.tasks.subscribe, services.tasks.getSnapshot)
  const [unshortened, setUnshortened] = useState<string[]>([])
  const [view, setView] = useState<View>({ archive: false })
  const [dialog, setDialog] = useState<{ element: ReactElement | null; count: number }>({ element: null, count: 0 })
  const [toast, setToast] = useState<string>()
  const endToast = useCallback(() => setToast(undefined), [])
  const query = view.query?.trim() ?? ''
  const snippets = useSnippets(host, query)
  const [folds, setFolded] = useFolds(query)

  // The daemon is not told of edits or of git commands. They follow an agent's turn, or a visit to another window.
  const activity = [...workspaces.items.map(({ path }) => path), ...sessions.flatMap(({ id, mark }) => (mark === 'running' ? [id] : []))].join('\0')
  useEffect(() => {
    refresh()
    addEventListener('focus', refresh)
    return () => removeEventListener('focus', refresh)
  }, [refresh, activity])

  const app = useMemo((): App => {
    const show = (element: ReactElement | null) => setDialog(({ count }) => ({ element, count: count + 1 }))
    const run: App['run'] = (action) => void action().catch((error) => show(<Notice title={t('failed')} text={messageOf(error)} />))
    return { host, call, t, show, run, toast: setToast, setFolded }
  }, [host, call, t, setFolded])

  const rows = useMemo(() => {
    const archived = new Set(workspaces.archivedSessionIds)
    const listed = sessions.filter(({ id }) => archived.has(id) === view.archive)
    const nodes = view.archive ? archivedNodes(listed) : toNodes(group(lineage.value, tasks.value?.tasks ?? [], workspaces.items, listed))
    return flatten(query ? search(nodes, query, snippets) : nodes, folds, (key) => query !== '' || unshortened.includes(key))
  }, [lineage.value, tasks.value, workspaces, sessions, view.archive, query, snippets, folds, unshortened])

  const problem = lineage.problem ?? tasks.problem ?? tasks.value?.problems[0]
  const ready = Boolean(lineage.value ?? lineage.problem)
  const emptyText = query ? 'empty.search' : view.archive ? 'empty.archive' : 'empty.tree'
  return (
    <AppContext.Provider value={app}>
      <div className={slot.wide ? 'dwt' : 'dwt dwt-rail'}>
        <Header wide={slot.wide} view={view} onView={setView} expand={slot.expandSidebar} />
        {slot.wide && problem && <p className="dwt-problem" role="alert">{problem}</p>}
        {slot.wide && ready && rows.length === 0 && <p className="dwt-empty">{t(emptyText)}</p>}
        {ready && (
          <Tree rows={rows} wide={slot.wide} sessions={sessions} forks={lineage.value?.forks} snippets={snippets} showAll={(key) => setUnshortened([...unshortened, key])} />
        )}
      </div>
      <Fragment key={dialog.count}>{dialog.element}</Fragment>
      {toast && <Toast key={toast} text={toast} onDone={endToast} />}
    </AppContext.Provider>
  )
}

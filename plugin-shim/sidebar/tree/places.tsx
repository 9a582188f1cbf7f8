import type { App } from '../app'
import { EditNote, ForgetPlace, RenamePlace } from '../dialogs/EditPlace'
import { NewWorktree } from '../dialogs/NewWorktree'
import { Trash } from '../dialogs/Trash'
import { icons, placeIcons } from '../icons'
import type { Project } from '../model/api'
import type { Place } from '../model/groups'
import { placeKey } from '../model/rows'
import type { Action, RowView } from './view'

export function projectView(project: Project, { t, show }: App): Omit<RowView, 'icon'> {
  const add: Action = { label: t('worktree.new'), icon: icons.add, run: () => show(<NewWorktree project={project} />) }
  return {
    label: project.name,
    beside: project.origin && <span className="dwt-aside">{project.origin}</span>,
    tooltip: [project.origin, project.root],
    button: add,
    menu: [add, { label: t('trash.open'), icon: icons.restore, run: () => show(<Trash project={project} />) }],
  }
}

export function placeView(place: Place, { t, host, show, run, setFolded }: App): RowView {
  const { worktree, label, path, note } = place
  const Glyph = placeIcons[place.icon]
  const branch = worktree && (worktree.branch ?? t('detached'))
  const startSession = () =>
    run(async () => {
      // A worktree made by hand becomes a workspace with its first session.
      host.navigation.startSession(place.workspaceId ?? (await host.workspaces.create({ path })).workspaceId)
      setFolded(placeKey(path), false)
    })
  const newSession: Action = { label: t('session.new'), icon: icons.newSession, run: startSession }
  return {
    icon: <span className="dwt-tinted" data-color={place.color} data-icon={place.icon}><Glyph size={16} /></span>,
    label,
    beside: (
      <>
        {branch && branch !== label && <span className="dwt-aside">{branch}</span>}
        {worktree?.main && <span className="dwt-tag">{t('main')}</span>}
        {note && <span className="dwt-hint"><icons.note size={12} /></span>}
      </>
    ),
    tooltip: [note, branch !== label && branch, path],
    activate: startSession,
    button: newSession,
    menu: [
      newSession,
      { label: t('rename'), icon: icons.edit, run: () => show(<RenamePlace place={place} />) },
      { label: t('note'), icon: icons.note, run: () => show(<EditNote place={place} />) },
      { label: t('forget'), icon: icons.trash, danger: true, run: () => show(<ForgetPlace place={place} />) },
    ],
  }
}

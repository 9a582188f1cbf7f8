import { icons } from '../icons'
import type { Row } from '../model/rows'
import { placeView, projectView } from './places'
import { archivedView, sessionView } from './sessions'
import { tasksView, taskView } from './tasks'
import type { RowView, Surroundings } from './view'

export function describe({ key, item, expanded }: Row, around: Surroundings): RowView {
  const { app } = around
  const folder = expanded ? <icons.folderOpen size={16} /> : <icons.folder size={16} />
  switch (item.kind) {
    case 'project':
      return { ...projectView(item.project, app), icon: folder }
    case 'others':
    case 'strays':
      return { icon: folder, label: app.t(item.kind) }
    case 'place':
      return placeView(item.place, app)
    case 'session':
      return sessionView(item.session, item.place, around)
    case 'archived':
      return archivedView(item.session, around)
    case 'more':
      return { icon: null, railIcon: <icons.more size={16} />, label: app.t('more', { n: item.hidden }), activate: () => around.showAll(key) }
    case 'tasks':
      return tasksView(item.tasks, app)
    case 'task':
      return taskView(item.task, item.project, app)
  }
}

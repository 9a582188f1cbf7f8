import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import type { App } from '../app'
import { cleanUp } from '../dialogs/CleanUp'
import { Diff } from '../dialogs/Diff'
import { announceMerge, Resolve } from '../dialogs/Resolve'
import { icons } from '../icons'
import type { Project, Task } from '../model/api'
import type { Action, RowView } from './view'

type TaskMark = 'conflicted' | 'failed' | 'queued' | 'applying' | 'busy' | 'orphaned' | 'dirty' | 'ahead' | 'merged' | 'overlap'

const FILES_IN_TOOLTIP = 8
const JOB_MARKS: TaskMark[] = ['conflicted', 'failed', 'queued', 'applying']

function marksOf({ job, busy, state, dirty, ahead, overlaps }: Task): TaskMark[] {
  const marks = JOB_MARKS.filter((mark) => mark === job?.state)
  if (busy) marks.push('busy')
  if (state === 'orphaned') marks.push('orphaned')
  if (dirty) marks.push('dirty')
  if (ahead > 0) marks.push('ahead')
  if (state === 'merged' && marks.length === 0) marks.push('merged')
  if (overlaps.length > 0) marks.push('overlap')
  return marks
}

function taskMenu(task: Task, project: Project, app: App): Action[] {
  const { t, call, run, show } = app
  const about = { repoPath: project.workspace, worktreeId: task.id, jobId: task.job?.job_id }
  const queue = (action: 'retry' | 'cancel') => () => run(async () => announceMerge(app, task, await call('task-queue', { ...about, action })))
  const state = task.job?.state ?? ''
  const unfinished = ['queued', 'applying', 'conflicted'].includes(state)
  const actions: (Action | false)[] = [
    { label: t('task.diff'), icon: icons.diff, run: () => show(<Diff task={task} project={project} />) },
    !unfinished && { label: t('task.merge'), icon: icons.branch, run: () => run(async () => announceMerge(app, task, await call('task-merge', about))) },
    state === 'conflicted' && { label: t('task.resolve'), icon: icons.check, run: () => show(<Resolve task={task} project={project} />) },
    ['conflicted', 'failed'].includes(state) && { label: t('task.retry'), icon: icons.restore, run: queue('retry') },
    ['conflicted', 'queued'].includes(state) && { label: t('task.cancel'), icon: icons.close, run: queue('cancel') },
    { label: t('task.cleanUp'), icon: icons.trash, danger: true, disabled: unfinished, run: () => cleanUp(app, task, project) },
  ]
  return actions.filter((action) => action !== false)
}

export function taskView(task: Task, project: Project, app: App): RowView {
  const { t } = app
  const marks = marksOf(task)
  const wording = (mark: TaskMark) => t(`task.mark.${mark}`, { n: task.ahead })
  const overlaps = task.overlaps.map((other) => t('task.overlaps', { task: other.task, files: other.files.slice(0, FILES_IN_TOOLTIP).join(', ') }))
  const working = marks.includes('busy') || marks.includes('applying')
  const menu = taskMenu(task, project, app)
  return {
    icon: working ? <StateDot state="ongoing" /> : <span className="dwt-task" data-mark={marks[0]}><icons.branch size={14} /></span>,
    label: task.task,
    tooltip: [marks.map(wording).join(' · '), ...overlaps, t('task.into', { branch: task.integration_branch })],
    below: marks.length === 0 ? t('task.untouched') : marks.map((mark) => <span key={mark} className="dwt-tag" data-mark={mark}>{wording(mark)}</span>),
    activate: menu[0].run,
    menu,
  }
}

export function tasksView(tasks: Task[], { t }: App): RowView {
  const conflicted = tasks.some(({ job }) => job?.state === 'conflicted')
  return {
    icon: <icons.tasks size={16} />,
    label: t('tasks'),
    beside: <span className="dwt-aside">{tasks.length}</span>,
    trailing: conflicted && <span className="dwt-task" data-mark="conflicted" role="img" aria-label={t('task.mark.conflicted')}><icons.warning size={14} /></span>,
  }
}

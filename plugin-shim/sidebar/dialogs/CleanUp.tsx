import { useState } from 'react'
import { type App, useApp } from '../app'
import { isRefusal, type Project, type RefusalData, type Task } from '../model/api'
import { Dialog } from './Dialog'

async function remove({ t, call, toast }: App, task: Task, project: Project, force: boolean): Promise<void> {
  await call('task-cleanup', { repoPath: project.workspace, worktreeId: task.id, force })
  toast(t('cleanUp.done', { task: task.task }))
}

/** Merged work goes at once. For any other, the daemon's refusal lists what would be lost. */
export function cleanUp(app: App, task: Task, project: Project): void {
  app.run(() =>
    remove(app, task, project, false).catch((error) => {
      if (!isRefusal(error, 'unmerged_work')) throw error
      app.show(<ConfirmLoss task={task} project={project} loss={error.data} />)
    }),
  )
}

function LossList({ label, items = [], total = items.length }: { label: string; items?: string[]; total?: number }) {
  const { t } = useApp()
  if (total === 0) return null
  return (
    <div className="dwt-field">
      <span>{label}</span>
      <ul className="dwt-list" aria-label={label}>
        {items.map((item) => <li key={item}>{item}</li>)}
        {total > items.length && <li>{t('andMore', { n: total - items.length })}</li>}
      </ul>
    </div>
  )
}

function ConfirmLoss({ task, project, loss }: { task: Task; project: Project; loss: RefusalData }) {
  const app = useApp()
  const { t } = app
  const [acknowledged, setAcknowledged] = useState(false)
  const submit = { label: t('remove'), danger: true, disabled: !acknowledged, run: () => remove(app, task, project, true) }
  return (
    <Dialog title={t('cleanUp.title', { task: task.task })} size="medium" submit={submit}>
      <p>{t('cleanUp.explain')}</p>
      <LossList label={t('cleanUp.commits')} items={loss.commits} total={loss.commits_total} />
      <LossList label={t('cleanUp.files')} items={loss.files} total={loss.files_total} />
      <label className="dwt-check">
        <input type="checkbox" checked={acknowledged} onChange={(event) => setAcknowledged(event.target.checked)} />
        {t('cleanUp.acknowledge')}
      </label>
    </Dialog>
  )
}

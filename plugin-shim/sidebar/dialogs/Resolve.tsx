import { useState } from 'react'
import { type App, useApp } from '../app'
import type { MergeResult, Project, Task } from '../model/api'
import { Dialog } from './Dialog'

/** Says how a merge ended. A failure is thrown, so that its reason stays on screen. */
export function announceMerge({ t, toast }: App, task: Task, result: MergeResult): void {
  if (result.state === 'failed') throw new Error(result.error?.message)
  toast(t(`merge.${result.state}`, { task: task.task, branch: result.integration_branch }))
}

export function Resolve({ task, project }: { task: Task; project: Project }) {
  const app = useApp()
  const { t, call } = app
  const [accept, setAccept] = useState<string[]>([])
  const toggle = (file: string) => setAccept(accept.includes(file) ? accept.filter((each) => each !== file) : [...accept, file])
  const resolve = async () => announceMerge(app, task, await call('task-queue', { repoPath: project.workspace, action: 'resolve', jobId: task.job?.job_id, accept }))
  return (
    <Dialog title={t('resolve.title', { task: task.task })} size="medium" submit={{ label: t('resolve.submit'), run: resolve }}>
      <p>{t('resolve.explain')}</p>
      <code>{task.scene?.path}</code>
      <div className="dwt-field">
        <span>{t('resolve.accept')}</span>
        {task.scene?.conflict_files.map((file) => (
          <label key={file} className="dwt-check">
            <input type="checkbox" checked={accept.includes(file)} onChange={() => toggle(file)} />
            {file}
          </label>
        ))}
      </div>
    </Dialog>
  )
}

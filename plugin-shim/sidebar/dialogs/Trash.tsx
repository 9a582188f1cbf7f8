import { useState } from 'react'
import { useApp } from '../app'
import { relativeTime } from '../locale/time'
import type { Project } from '../model/api'
import { useLoaded, useNow } from '../model/hooks'
import { Dialog } from './Dialog'

export function Trash({ project }: { project: Project }) {
  const { t, call } = useApp()
  const repoPath = project.workspace
  const now = useNow()
  const { value, problem } = useLoaded(() => call('trash', { repoPath }))
  const [restoreId, setRestoreId] = useState<string>()
  const submit = { label: t('restore'), disabled: !restoreId, run: () => call('restore', { repoPath, restoreId }) }
  return (
    <Dialog title={t('trash.title', { project: project.name })} size="medium" problem={problem} submit={submit}>
      {value?.entries.length === 0 && <p>{t('trash.empty')}</p>}
      {value?.entries.map(({ restore_id: id, task, kind, removed_at: removedAt }) => (
        <label key={id} className="dwt-check">
          <input type="radio" name="entry" checked={id === restoreId} onChange={() => setRestoreId(id)} />
          <span className="dwt-label">{task}</span>
          <span className="dwt-tag">{t(`trash.${kind}`)}</span>
          <span className="dwt-trailing">{relativeTime(t, now - Date.parse(removedAt))}</span>
        </label>
      ))}
    </Dialog>
  )
}

import { useApp } from '../app'
import type { Project, Task } from '../model/api'
import { useLoaded } from '../model/hooks'
import { Dialog } from './Dialog'

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' }

/** One file's part of a patch. Its header ends at the first hunk, after which `---` is a removed line like any other. */
function FilePatch({ patch }: { patch: string }) {
  const lines = patch.replace(/\n$/, '').split('\n')
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'))
  const kindOf = (line: string, index: number) => (firstHunk < 0 || index < firstHunk ? 'header' : LINE_KINDS[line[0]])
  return <div className="dwt-file">{lines.map((line, index) => <div key={index} data-line={kindOf(line, index)}>{line}</div>)}</div>
}

export function Diff({ task, project }: { task: Task; project: Project }) {
  const { t, call } = useApp()
  const { value, problem } = useLoaded(() => call('task-diff', { repoPath: project.workspace, worktreeId: task.id }))
  return (
    <Dialog title={t('diff.title', { task: task.task })} size="large" problem={problem}>
      <div className="dwt-patch" tabIndex={0}>
        {value?.patch ? value.patch.split(/^(?=diff --git )/m).map((patch, index) => <FilePatch key={index} patch={patch} />) : !problem && t(value ? 'diff.empty' : 'working')}
      </div>
      {value?.truncated && <p>{t('diff.truncated')}</p>}
    </Dialog>
  )
}

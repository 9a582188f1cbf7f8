import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { useApp } from '../app'
import { isRefusal, type Look, type Project, type RepoInfo } from '../model/api'
import { baseName } from '../model/groups'
import { useLoaded } from '../model/hooks'
import { projectKey } from '../model/rows'
import { Dialog, Notice } from './Dialog'
import { Choices, Field, LookField, NoteField, TextField } from './fields'
import { FolderBrowser } from './FolderBrowser'

interface BranchProps {
  info?: RepoInfo
  value: string
  onChange(value: string): void
}

function BaseField({ info, value, onChange }: BranchProps) {
  const { t } = useApp()
  // Whole ref names, since a tag may have a branch's short name.
  const options = (prefix: string, branches: object = {}) => Object.keys(branches).map((name) => <option key={name} value={prefix + name}>{name}</option>)
  return (
    <Field label={t('field.base')}>
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        <option value="HEAD">{info?.head ? `HEAD (${info.head})` : 'HEAD'}</option>
        <optgroup label={t('branches.local')}>{options('refs/heads/', info?.local)}</optgroup>
        {Object.keys(info?.remote ?? {}).length > 0 && <optgroup label={t('branches.remote')}>{options('refs/remotes/', info?.remote)}</optgroup>}
      </select>
    </Field>
  )
}

function ExistingBranchField({ info, value, onChange }: BranchProps) {
  const { t } = useApp()
  return (
    <Field label={t('field.branch')}>
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        <option value="" disabled>{t('branches.choose')}</option>
        {Object.entries(info?.local ?? {}).map(([name, path]) => (
          <option key={name} value={name} disabled={path !== null}>{path === null ? name : t('branches.inUse', { name, folder: baseName(path) })}</option>
        ))}
      </select>
    </Field>
  )
}

export function NewWorktree({ project }: { project: Project }) {
  const { t, call, host, show, setFolded } = useApp()
  const repoPath = project.workspace
  const { value: info, problem } = useLoaded(() => call('repo-info', { repoPath }))
  const [mode, setMode] = useState<'new' | 'existing'>('new')
  const [newBranch, setNewBranch] = useState('')
  const [existingBranch, setExistingBranch] = useState('')
  const [baseRef, setBaseRef] = useState('HEAD')
  const [title, setTitle] = useState('')
  const [look, setLook] = useState<Look>({ icon: 'branch', color: 'gray' })
  const [note, setNote] = useState('')
  const [typedPath, setTypedPath] = useState<string>()
  const [parent, setParent] = useState<string>()
  const [browsing, setBrowsing] = useState(false)

  const createBranch = mode === 'new'
  const branch = createBranch ? newBranch.trim() : existingBranch
  const path = typedPath ?? (info ? `${parent ?? info.worktree_folder}/${branch}` : '')

  function pickParent(folder: string | null) {
    if (!folder) return
    setParent(folder)
    setTypedPath(undefined)
  }

  async function create() {
    const chosenPath = (typedPath ?? parent) === undefined ? undefined : path.trim() || undefined
    const request = { repoPath, branch, createBranch, baseRef: createBranch ? baseRef : undefined, path: chosenPath, title, note, ...look }
    const { steps } = await call('worktree-create', request).catch((error) => {
      // The daemon words this one for a model.
      throw isRefusal(error, 'repo_not_allowed') ? new Error(t('worktree.outside')) : error
    })
    setFolded(projectKey(project), false)
    const problems = steps.flatMap((step) => step.problem ?? [])
    if (problems.length === 0) return undefined
    show(<Notice title={t('worktree.madeWithProblems')} text={problems.join('\n')} />)
    return 'replaced'
  }

  const modes = (['new', 'existing'] as const).map((value) => ({ value, label: t(`branches.${value}`) }))
  return (
    <Dialog title={t('worktree.newIn', { project: project.name })} size="medium" problem={problem} submit={{ label: t('create'), disabled: !branch || !info, run: create }}>
      <Choices<typeof mode> label={t('field.branchKind')} choices={modes} value={mode} onChange={setMode} />
      {createBranch ? (
        <>
          <TextField autoFocus={newBranch === ''} label={t('field.branchName')} placeholder="feature/login" value={newBranch} onChange={setNewBranch} />
          <BaseField info={info} value={baseRef} onChange={setBaseRef} />
        </>
      ) : (
        <ExistingBranchField info={info} value={existingBranch} onChange={setExistingBranch} />
      )}
      <details>
        <summary>{t('advanced')}</summary>
        <div className="dwt-form">
          <TextField label={t('field.name')} placeholder={branch} value={title} onChange={setTitle} />
          <LookField value={look} onChange={setLook} />
          <NoteField value={note} onChange={setNote} />
          <div className="dwt-inline">
            <TextField label={t('field.path')} value={path} onChange={setTypedPath} />
            <Button variant="outline" size="sm" onClick={() => host.navigation.pickDirectory().then(pickParent, () => setBrowsing(!browsing))}>{t('browse')}</Button>
          </div>
          {browsing && <FolderBrowser start={project.root} onPick={pickParent} />}
        </div>
      </details>
    </Dialog>
  )
}

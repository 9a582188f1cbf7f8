import { useState } from 'react'
import { type App, useApp } from '../app'
import { Dialog } from './Dialog'
import { TextField } from './fields'
import { FolderBrowser } from './FolderBrowser'

async function register({ host }: App, path: string): Promise<void> {
  host.navigation.startSession((await host.workspaces.create({ path })).workspaceId)
}

/** The native dialog where the host has one, and else our own. */
export function addWorkspace(app: App): void {
  app.run(() =>
    app.host.navigation.pickDirectory().then(
      async (path) => path && register(app, path),
      () => app.show(<AddWorkspace />),
    ),
  )
}

function AddWorkspace() {
  const app = useApp()
  const { t } = app
  const [path, setPath] = useState('')
  return (
    <Dialog title={t('workspace.add')} size="medium" submit={{ label: t('add'), disabled: !path.trim(), run: () => register(app, path.trim()) }}>
      <TextField label={t('field.path')} value={path} onChange={setPath} />
      <FolderBrowser onPick={setPath} />
    </Dialog>
  )
}

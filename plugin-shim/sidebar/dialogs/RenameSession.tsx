import { useState } from 'react'
import { useApp } from '../app'
import type { Session } from '../host/host'
import { Dialog } from './Dialog'
import { TextField } from './fields'

export function RenameSession({ session }: { session: Session }) {
  const { t, host } = useApp()
  const [title, setTitle] = useState(session.title)
  return (
    <Dialog title={t('rename')} submit={{ label: t('save'), disabled: !title.trim(), run: () => host.renameSession(session.id, title.trim()) }}>
      <TextField label={t('field.name')} value={title} onChange={setTitle} onFocus={(event) => event.target.select()} />
    </Dialog>
  )
}

import { useState } from 'react'
import { useApp } from '../app'
import type { Look } from '../model/api'
import type { Place } from '../model/groups'
import { Dialog } from './Dialog'
import { LookField, NoteField, TextField } from './fields'

const addressOf = ({ path, project }: Place) => ({ path, repoPath: project?.workspace ?? path })

export function RenamePlace({ place }: { place: Place }) {
  const { t, call } = useApp()
  const [title, setTitle] = useState(place.title ?? '')
  const [look, setLook] = useState<Look>({ icon: place.icon, color: place.color })
  return (
    <Dialog title={t('rename')} submit={{ label: t('save'), run: () => call('workspace-note', { ...addressOf(place), title, ...look }) }}>
      <TextField label={t('field.name')} placeholder={place.title ? undefined : place.label} value={title} onChange={setTitle} />
      <LookField value={look} onChange={setLook} />
    </Dialog>
  )
}

export function EditNote({ place }: { place: Place }) {
  const { t, call } = useApp()
  const [note, setNote] = useState(place.note ?? '')
  return (
    <Dialog title={place.label} submit={{ label: t('save'), run: () => call('workspace-note', { ...addressOf(place), note }) }}>
      <NoteField value={note} onChange={setNote} />
    </Dialog>
  )
}

export function ForgetPlace({ place }: { place: Place }) {
  const { t, call } = useApp()
  return (
    <Dialog title={t('forget')} submit={{ label: t('remove'), danger: true, run: () => call('workspace-forget', addressOf(place)) }}>
      <p>{t('forget.explain', { name: place.label })}</p>
      <code>{place.path}</code>
    </Dialog>
  )
}

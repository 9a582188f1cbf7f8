import { hostIcon, type Icon } from './host/host'
import type { Look } from './model/api'

export const icons = {
  add: hostIcon('PlusOutline'),
  addWorkspace: hostIcon('ProjectAddOutline'),
  archive: hostIcon('ArchiveOutline', 20),
  branch: hostIcon('BranchOutline'),
  check: hostIcon('CheckOutline'),
  chevron: hostIcon('ChevronRightOutline', 14),
  close: hostIcon('CloseOutline'),
  diff: hostIcon('CodeOutline'),
  edit: hostIcon('EditOutline'),
  focus: hostIcon('GoalOutline'),
  folder: hostIcon('FolderClose'),
  folderOpen: hostIcon('FolderOpen'),
  more: hostIcon('EllipsisOutline'),
  newSession: hostIcon('NewChatOutline'),
  note: hostIcon('ListPenOutline'),
  restore: hostIcon('RefreshOutline'),
  search: hostIcon('SearchOutline'),
  tasks: hostIcon('ChecklistOutline', 14),
  trash: hostIcon('TrashOutline'),
  warning: hostIcon('WarningOutline'),
}

export const placeIcons: Record<Look['icon'], Icon> = {
  branch: icons.branch,
  folder: icons.folder,
  code: icons.diff,
  data: hostIcon('DataOutline'),
  goal: icons.focus,
  sparkle: hostIcon('Sparkle'),
}

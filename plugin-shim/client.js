// @generated from sidebar/ by `make bundle`. Do not edit.
window.__ModuleLoader__.load({ id: "dsh-plugin-worktrees", factory(require) {
const module = { exports: {} };
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// sidebar/index.tsx
var index_exports = {};
__export(index_exports, {
  apply: () => apply,
  inject: () => inject
});
module.exports = __toCommonJS(index_exports);

// sidebar/host/host.ts
var primitives = __toESM(require("@deepseek-ai/dsh-client-ui-primitives"), 1);
var import_react = require("react");
var CHANNEL = "dsh-worktree";
function hostIcon(name, size = 16) {
  const icons2 = primitives;
  return icons2[`Icon${name}${size}`] ?? icons2[`Icon${name}Regular`];
}
function unwrap(result) {
  if (!result.ok) throw new Error(result.error.message);
  return result.value;
}
var Host = class {
  constructor(ctx) {
    this.ctx = ctx;
  }
  ctx;
  /** Later hosts moved navigation out of `workspaces`, and plugins' endpoints under `/api`. */
  get isEarly() {
    return this.ctx.workspaces.startSession !== void 0;
  }
  get navigation() {
    return this.isEarly ? this.ctx.workspaces : this.ctx.get("uiWorkspace");
  }
  get workspaces() {
    return this.ctx.workspaces;
  }
  async post(endpoint, payload, signal) {
    const [channel, path] = this.isEarly ? [`/${CHANNEL}`, endpoint] : ["/api", `${CHANNEL}/${endpoint}`];
    return unwrap(await this.ctx.connection.rpc.call(channel, path, payload, signal));
  }
  /** A new session may reach the page after the answer that names it, and cannot be opened before. */
  openSession(id) {
    const { sessions } = this.ctx;
    if (!sessions.list.getSnapshot().byId[id]) {
      const stop = sessions.list.subscribe(() => {
        stop();
        this.openSession(id);
      });
    } else if (this.isEarly) sessions.open?.(id);
    else this.navigation.openSession?.(id);
  }
  async renameSession(id, title) {
    const { sessions } = this.ctx;
    const rename = ({ binding }) => binding.session.rename(title);
    unwrap(await (sessions.using ? sessions.using(id, { source: "workspaceOperation" }, rename) : rename({ binding: sessions.binding(id) })));
  }
  /** Matching snippets by session id. Rejects where the host's content search is off. */
  async searchContent(query, signal) {
    const { items } = unwrap(await this.ctx.sessions.search(query, signal));
    return new Map(items.map(({ sessionId, snippet }) => [sessionId, snippet]));
  }
};
function useSessions(props) {
  const list = props.useSessions((state) => state);
  const pending = props.useSessionPendingInteraction?.((state) => state);
  const statuses = props.useSessionStatus?.((state) => state);
  return (0, import_react.useMemo)(() => {
    const sessions = list.ids.flatMap((id) => {
      const row = list.byId[id];
      const current = list.current === id || Boolean(row.retainedBy?.mainView);
      if (row.origin === "subagent" || row.blank && !current) return [];
      const status = statuses?.get(id);
      let mark;
      if (row.pendingInteraction || pending?.has(id) || status?.pendingInteraction) mark = "waiting";
      else if (status?.running ?? row.running) mark = "running";
      else if (status?.completionUnread ?? row.completed) mark = "unseen";
      return [{ id, title: row.displayTitle, cwd: row.cwd, blank: row.blank, current, updatedAt: row.updatedAt, mark }];
    });
    return sessions.sort((a, b) => b.updatedAt - a.updatedAt);
  }, [list, pending, statuses]);
}

// sidebar/locale/en.ts
var en = {
  projects: "Projects",
  others: "Other workspaces",
  strays: "Ungrouped",
  main: "primary",
  detached: "detached",
  more: "Show {n} more",
  andMore: "and {n} more",
  menu: "Actions for {name}",
  search: "Search",
  "search.hint": "Sessions, branches, notes…",
  archive: "Archived sessions",
  "empty.tree": "No workspaces yet. Add a folder to begin.",
  "empty.search": "Nothing matches.",
  "empty.archive": "No archived sessions.",
  add: "Add",
  advanced: "Advanced",
  browse: "Browse…",
  cancel: "Cancel",
  close: "Close",
  create: "Create",
  done: "Done",
  failed: "That did not work",
  remove: "Remove",
  rename: "Rename",
  restore: "Restore",
  save: "Save",
  working: "Working…",
  "workspace.add": "Add workspace",
  "worktree.new": "New worktree",
  "worktree.newIn": "New worktree in {project}",
  "worktree.madeWithProblems": "The worktree was made, but a later step failed",
  "worktree.outside": "That path is outside your workspaces. Add its parent folder as a workspace, or to allowedRoots in the configuration.",
  note: "Edit note",
  forget: "Remove from list",
  "forget.explain": "“{name}” leaves the list, with its name and note. Its folder, branch and sessions stay.",
  folders: "Folders",
  "folders.none": "No folders in here.",
  "folders.new": "New folder’s name",
  "folders.create": "New folder",
  "field.name": "Name",
  "field.note": "Note",
  "field.path": "Path",
  "field.look": "Icon and colour",
  "field.icon": "Icon",
  "field.color": "Colour",
  "field.base": "Start from",
  "field.branch": "Branch",
  "field.branchKind": "Kind of branch",
  "field.branchName": "Branch name",
  "branches.new": "New branch",
  "branches.existing": "Existing branch",
  "branches.local": "Local branches",
  "branches.remote": "Remote-tracking branches",
  "branches.choose": "Choose a branch",
  "branches.inUse": "{name} (checked out in {folder})",
  "icon.branch": "Branch",
  "icon.folder": "Folder",
  "icon.code": "Code",
  "icon.data": "Data",
  "icon.goal": "Goal",
  "icon.sparkle": "Sparkle",
  "color.gray": "Grey",
  "color.blue": "Blue",
  "color.green": "Green",
  "color.amber": "Amber",
  "color.red": "Red",
  "color.purple": "Purple",
  "color.teal": "Teal",
  "session.new": "New session",
  "session.archive": "Archive",
  "session.unarchive": "Bring back",
  "session.staysArchived": "Bringing a session back needs dsh 0.2 or later.",
  "fork.focus": "Fork with a summary",
  "fork.full": "Fork with full history",
  "fork.title": "{title} (fork)",
  "fork.of": "Forked from {title}",
  "mark.running": "Running",
  "mark.waiting": "Waiting for you",
  "mark.unseen": "Finished",
  "time.now": "now",
  "time.minutes": "{n}min",
  "time.hours": "{n}h",
  "time.days": "{n}d",
  "time.months": "{n}mo",
  "time.years": "{n}y",
  tasks: "Agent tasks",
  "task.untouched": "No changes yet",
  "task.into": "Merges into {branch}",
  "task.overlaps": "Also changed by {task}: {files}",
  "task.mark.dirty": "dirty",
  "task.mark.ahead": "{n} ahead",
  "task.mark.queued": "queued",
  "task.mark.applying": "merging",
  "task.mark.conflicted": "conflicted",
  "task.mark.failed": "failed",
  "task.mark.merged": "merged",
  "task.mark.busy": "agent at work",
  "task.mark.orphaned": "folder missing",
  "task.mark.overlap": "overlap",
  "task.diff": "View diff",
  "task.merge": "Merge",
  "task.resolve": "Resolve conflict",
  "task.retry": "Retry merge",
  "task.cancel": "Cancel merge",
  "task.cleanUp": "Clean up",
  "merge.succeeded": "{task} landed on {branch}.",
  "merge.conflicted": "{task} has conflicts to resolve.",
  "merge.queued": "{task} is waiting for its turn.",
  "merge.applying": "{task} is being merged.",
  "merge.no_changes": "{task} has nothing to merge.",
  "merge.cancelled": "The merge of {task} was cancelled.",
  "diff.title": "Changes in {task}",
  "diff.empty": "No changes.",
  "diff.truncated": "The diff is too long to show whole.",
  "resolve.title": "Resolve the conflict in {task}",
  "resolve.explain": "Edit the files in this folder until no conflict markers remain, or ask an agent to. Then finish the merge.",
  "resolve.accept": "Conflicted files. Tick one that has no markers, such as an image, to keep it as it is.",
  "resolve.submit": "Finish merge",
  "cleanUp.title": "Clean up {task}",
  "cleanUp.explain": "This work has not been merged. It goes to the trash, from where it can be restored for a while.",
  "cleanUp.commits": "Unmerged commits",
  "cleanUp.files": "Uncommitted files",
  "cleanUp.acknowledge": "Remove this work",
  "cleanUp.done": "{task} is in the trash.",
  "trash.open": "Restore from trash",
  "trash.title": "Trash of {project}",
  "trash.task": "task",
  "trash.scene": "conflict",
  "trash.worktree": "worktree",
  "trash.empty": "The trash is empty."
};

// sidebar/locale/zh.ts
var zh = {
  projects: "项目",
  others: "其他工作区",
  strays: "未分组",
  main: "主",
  detached: "游离",
  more: "展开其余 {n} 个",
  andMore: "另有 {n} 项",
  menu: "“{name}”的操作",
  search: "搜索",
  "search.hint": "会话、分支、备注…",
  archive: "已归档的会话",
  "empty.tree": "还没有工作区。添加一个文件夹即可开始。",
  "empty.search": "没有匹配的结果。",
  "empty.archive": "没有已归档的会话。",
  add: "添加",
  advanced: "高级",
  browse: "浏览…",
  cancel: "取消",
  close: "关闭",
  create: "创建",
  done: "完成",
  failed: "操作未成功",
  remove: "移除",
  rename: "重命名",
  restore: "恢复",
  save: "保存",
  working: "处理中…",
  "workspace.add": "添加工作区",
  "worktree.new": "新建工作树",
  "worktree.newIn": "在 {project} 中新建工作树",
  "worktree.madeWithProblems": "工作树已创建，但后续步骤失败",
  "worktree.outside": "该路径不在任何工作区内。请将其上级文件夹添加为工作区，或加入配置中的 allowedRoots。",
  note: "编辑备注",
  forget: "从列表中移除",
  "forget.explain": "“{name}”及其名称和备注将从列表中移除。文件夹、分支和会话都会保留。",
  folders: "文件夹",
  "folders.none": "这里没有文件夹。",
  "folders.new": "新文件夹名称",
  "folders.create": "新建文件夹",
  "field.name": "名称",
  "field.note": "备注",
  "field.path": "路径",
  "field.look": "图标与颜色",
  "field.icon": "图标",
  "field.color": "颜色",
  "field.base": "起点",
  "field.branch": "分支",
  "field.branchKind": "分支类型",
  "field.branchName": "分支名称",
  "branches.new": "新分支",
  "branches.existing": "已有分支",
  "branches.local": "本地分支",
  "branches.remote": "远程跟踪分支",
  "branches.choose": "选择分支",
  "branches.inUse": "{name}（已在 {folder} 检出）",
  "icon.branch": "分支",
  "icon.folder": "文件夹",
  "icon.code": "代码",
  "icon.data": "数据",
  "icon.goal": "目标",
  "icon.sparkle": "星光",
  "color.gray": "灰色",
  "color.blue": "蓝色",
  "color.green": "绿色",
  "color.amber": "琥珀色",
  "color.red": "红色",
  "color.purple": "紫色",
  "color.teal": "青色",
  "session.new": "新会话",
  "session.archive": "归档",
  "session.unarchive": "取消归档",
  "session.staysArchived": "取消归档需要 dsh 0.2 或更高版本。",
  "fork.focus": "分叉（仅摘要）",
  "fork.full": "分叉（完整历史）",
  "fork.title": "{title}（分叉）",
  "fork.of": "分叉自 {title}",
  "mark.running": "进行中",
  "mark.waiting": "等待你的回应",
  "mark.unseen": "已完成",
  "time.now": "刚刚",
  "time.minutes": "{n}分钟",
  "time.hours": "{n}小时",
  "time.days": "{n}天",
  "time.months": "{n}个月",
  "time.years": "{n}年",
  tasks: "代理任务",
  "task.untouched": "暂无改动",
  "task.into": "合并到 {branch}",
  "task.overlaps": "{task} 也修改了：{files}",
  "task.mark.dirty": "未提交",
  "task.mark.ahead": "领先 {n}",
  "task.mark.queued": "排队中",
  "task.mark.applying": "合并中",
  "task.mark.conflicted": "有冲突",
  "task.mark.failed": "失败",
  "task.mark.merged": "已合并",
  "task.mark.busy": "代理工作中",
  "task.mark.orphaned": "目录丢失",
  "task.mark.overlap": "有重叠",
  "task.diff": "查看差异",
  "task.merge": "合并",
  "task.resolve": "解决冲突",
  "task.retry": "重试合并",
  "task.cancel": "取消合并",
  "task.cleanUp": "清理",
  "merge.succeeded": "{task} 已合并到 {branch}。",
  "merge.conflicted": "{task} 有待解决的冲突。",
  "merge.queued": "{task} 正在排队。",
  "merge.applying": "{task} 正在合并。",
  "merge.no_changes": "{task} 没有可合并的改动。",
  "merge.cancelled": "已取消 {task} 的合并。",
  "diff.title": "{task} 的改动",
  "diff.empty": "没有改动。",
  "diff.truncated": "差异过长，仅显示一部分。",
  "resolve.title": "解决 {task} 的冲突",
  "resolve.explain": "请编辑此文件夹中的文件（或交给代理），直到不再有冲突标记，然后完成合并。",
  "resolve.accept": "冲突文件。没有冲突标记的文件（如图片）可勾选以保持现状。",
  "resolve.submit": "完成合并",
  "cleanUp.title": "清理 {task}",
  "cleanUp.explain": "这些工作尚未合并。它们会移入回收站，一段时间内仍可恢复。",
  "cleanUp.commits": "未合并的提交",
  "cleanUp.files": "未提交的文件",
  "cleanUp.acknowledge": "确认移除这些工作",
  "cleanUp.done": "{task} 已移入回收站。",
  "trash.open": "从回收站恢复",
  "trash.title": "{project} 的回收站",
  "trash.task": "任务",
  "trash.scene": "冲突现场",
  "trash.worktree": "工作树",
  "trash.empty": "回收站是空的。"
};

// sidebar/model/api.ts
var ICONS = ["branch", "folder", "code", "data", "goal", "sparkle"];
var COLORS = ["gray", "blue", "green", "amber", "red", "purple", "teal"];
var Refusal = class extends Error {
  constructor(data) {
    super(data.message);
    this.data = data;
  }
  data;
};
var isRefusal = (error, code) => error instanceof Refusal && error.data.code === code;
var callThrough = (host) => async (endpoint, payload = {}, signal) => {
  const answer = await host.post(endpoint, payload, signal);
  if (answer.refusal) throw new Refusal(answer.refusal);
  return answer;
};
async function loadTasks(call) {
  const { repos, problems } = await call("tasks");
  const tasks = repos.flatMap(({ worktrees, scenes }) => worktrees.map((task) => ({ ...task, scene: scenes.find((scene) => scene.worktree_id === task.id) })));
  return { tasks, problems };
}
var messageOf = (error) => error instanceof Error ? error.message : String(error);

// sidebar/model/live.ts
var RETRY_MS = 2e3;
var SETTLE_MS = 100;
var sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
var Resource = class {
  constructor(load) {
    this.load = load;
  }
  load;
  state = {};
  listeners = /* @__PURE__ */ new Set();
  loading = false;
  stale = false;
  getSnapshot = () => this.state;
  subscribe = (listener) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
  async refresh() {
    this.stale = true;
    if (this.loading) return;
    this.loading = true;
    while (this.stale) {
      this.stale = false;
      this.state = await this.load().then(
        (value) => ({ value }),
        (error) => ({ value: this.state.value, problem: messageOf(error) })
      );
      for (const listener of this.listeners) listener();
    }
    this.loading = false;
  }
};
async function followChanges(call, stop, onChange) {
  let since;
  while (!stop.aborted) {
    const round = new AbortController();
    const signal = AbortSignal.any([stop, round.signal]);
    document.addEventListener("visibilitychange", () => round.abort(), { signal });
    if (document.hidden && since) {
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      continue;
    }
    try {
      const { revision, sidebar } = await call("changes", { since }, signal);
      if (revision !== since) onChange(sidebar);
      since = revision;
      await sleep(SETTLE_MS);
    } catch {
      if (!signal.aborted) await sleep(RETRY_MS);
    }
    round.abort();
  }
}

// sidebar/Sidebar.tsx
var import_dsh_client_ui_primitives11 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react15 = require("react");

// sidebar/app.ts
var import_react2 = require("react");
var AppContext = (0, import_react2.createContext)(void 0);
var useApp = () => (0, import_react2.useContext)(AppContext);

// sidebar/dialogs/Dialog.tsx
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react3 = require("react");
var import_jsx_runtime = require("react/jsx-runtime");
var FOCUSABLE = ':is(button, input, select, textarea, summary, [tabindex="0"]):not(:disabled)';
function useFocusTrap() {
  const form = (0, import_react3.useRef)(null);
  const [opener] = (0, import_react3.useState)(document.activeElement);
  (0, import_react3.useEffect)(() => {
    const dialog = form.current?.closest("[role=dialog]");
    const stops = (within = dialog) => [...within?.querySelectorAll(FOCUSABLE) ?? []].filter((each) => each.checkVisibility());
    if (!form.current?.contains(document.activeElement)) (stops(form.current)[0] ?? stops()[0]).focus();
    const onKeyDown = (event) => {
      if (event.key !== "Tab") return;
      const all = event.shiftKey ? stops().reverse() : stops();
      if (document.activeElement !== all.at(-1) && dialog?.contains(document.activeElement)) return;
      event.preventDefault();
      all[0].focus();
    };
    addEventListener("keydown", onKeyDown, true);
    return () => {
      removeEventListener("keydown", onKeyDown, true);
      opener?.focus();
    };
  }, [opener]);
  return form;
}
function Dialog({ title, size, problem, submit, children }) {
  const { t, show } = useApp();
  const id = (0, import_react3.useId)();
  const form = useFocusTrap();
  const [state, setState] = (0, import_react3.useState)({});
  const close = () => !state.busy && show(null);
  async function onSubmit(event) {
    event.preventDefault();
    if (!submit || submit.disabled || state.busy) return;
    setState({ busy: true });
    try {
      if (await submit.run() !== "replaced") show(null);
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
  }
  const footer = /* @__PURE__ */ (0, import_jsx_runtime.jsxs)(import_jsx_runtime.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.Button, { variant: "outline", disabled: state.busy, onClick: close, children: t(submit ? "cancel" : "done") }),
    submit && /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.Button, { variant: submit.danger ? "outline" : "primary", className: submit.danger ? "dwt-danger" : void 0, type: "submit", form: id, disabled: submit.disabled || state.busy, children: state.busy ? t("working") : submit.label })
  ] });
  const shownProblem = state.problem ?? problem;
  return /* @__PURE__ */ (0, import_jsx_runtime.jsxs)(import_dsh_client_ui_primitives.Modal, { open: true, title, closeLabel: t("close"), className: `dwt-dialog dwt-dialog-${size ?? "small"}`, footer, onClose: close, children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("form", { ref: form, id, className: "dwt-form", onSubmit, children }),
    shownProblem && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "dwt-problem", role: "alert", children: shownProblem })
  ] });
}
var Notice = ({ title, text }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Dialog, { title, size: "medium", problem: text });

// sidebar/Header.tsx
var import_dsh_client_ui_primitives5 = require("@deepseek-ai/dsh-client-ui-primitives");

// sidebar/dialogs/AddWorkspace.tsx
var import_react6 = require("react");

// sidebar/dialogs/fields.tsx
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");

// sidebar/icons.ts
var icons = {
  add: hostIcon("PlusOutline"),
  addWorkspace: hostIcon("ProjectAddOutline"),
  archive: hostIcon("ArchiveOutline", 20),
  branch: hostIcon("BranchOutline"),
  check: hostIcon("CheckOutline"),
  chevron: hostIcon("ChevronRightOutline", 14),
  close: hostIcon("CloseOutline"),
  diff: hostIcon("CodeOutline"),
  edit: hostIcon("EditOutline"),
  focus: hostIcon("GoalOutline"),
  folder: hostIcon("FolderClose"),
  folderOpen: hostIcon("FolderOpen"),
  more: hostIcon("EllipsisOutline"),
  newSession: hostIcon("NewChatOutline"),
  note: hostIcon("ListPenOutline"),
  restore: hostIcon("RefreshOutline"),
  search: hostIcon("SearchOutline"),
  tasks: hostIcon("ChecklistOutline", 14),
  trash: hostIcon("TrashOutline"),
  warning: hostIcon("WarningOutline")
};
var placeIcons = {
  branch: icons.branch,
  folder: icons.folder,
  code: icons.diff,
  data: hostIcon("DataOutline"),
  goal: icons.focus,
  sparkle: hostIcon("Sparkle")
};

// sidebar/dialogs/fields.tsx
var import_jsx_runtime2 = require("react/jsx-runtime");
var Field = ({ label, children }) => /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("label", { className: "dwt-field", children: [
  /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { children: label }),
  children
] });
var TextField = ({ label, onChange, ...input }) => /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Field, { label, children: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(import_dsh_client_ui_primitives2.Input, { spellCheck: false, onChange: (event) => onChange(event.target.value), ...input }) });
function NoteField({ value, onChange }) {
  const { t } = useApp();
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Field, { label: t("field.note"), children: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("textarea", { rows: 3, value, onChange: (event) => onChange(event.target.value) }) });
}
function Choices({ label, choices, value, onChange }) {
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("div", { className: "dwt-choices", role: "radiogroup", "aria-label": label, children: choices.map((choice) => /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("label", { className: choice.face ? "dwt-swatch" : "dwt-segment", children: [
    /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("input", { type: "radio", name: label, "aria-label": choice.label, checked: choice.value === value, onChange: () => onChange(choice.value) }),
    choice.face ?? choice.label
  ] }, choice.value)) });
}
function LookField({ value, onChange }) {
  const { t } = useApp();
  const iconChoices = ICONS.map((icon) => {
    const Glyph = placeIcons[icon];
    return { value: icon, label: t(`icon.${icon}`), face: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { className: "dwt-tinted", "data-color": value.color, children: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Glyph, { size: 16 }) }) };
  });
  const colorChoices = COLORS.map((color) => ({ value: color, label: t(`color.${color}`), face: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { className: "dwt-tinted dwt-dot", "data-color": color }) }));
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("div", { className: "dwt-field", children: [
    /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { children: t("field.look") }),
    /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Choices, { label: t("field.icon"), choices: iconChoices, value: value.icon, onChange: (icon) => onChange({ ...value, icon }) }),
    /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Choices, { label: t("field.color"), choices: colorChoices, value: value.color, onChange: (color) => onChange({ ...value, color }) })
  ] });
}

// sidebar/dialogs/FolderBrowser.tsx
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react5 = require("react");

// sidebar/model/hooks.ts
var import_react4 = require("react");
var FOLDS_KEY = "dsh-worktrees.folded";
var SEARCH_DELAY_MS = 250;
var TAILS_DELAY_MS = 60;
var MINUTE_MS = 6e4;
var NO_FOLDS = /* @__PURE__ */ new Set();
var NO_SNIPPETS = /* @__PURE__ */ new Map();
var storedFolds = () => new Set(localStorage.getItem(FOLDS_KEY)?.split("\0"));
function withFold(folds, key, folded) {
  return new Set(folded ? [...folds, key] : [...folds].filter((other) => other !== key));
}
function useFolds(query) {
  const [kept, setKept] = (0, import_react4.useState)(storedFolds);
  const [search2, setSearch] = (0, import_react4.useState)({ query, folds: NO_FOLDS });
  const searchFolds = search2.query === query ? search2.folds : NO_FOLDS;
  const setFolded = (0, import_react4.useCallback)(
    (key, folded) => {
      if (query) return setSearch({ query, folds: withFold(searchFolds, key, folded) });
      const next = withFold(storedFolds(), key, folded);
      localStorage.setItem(FOLDS_KEY, [...next].join("\0"));
      return setKept(next);
    },
    [query, searchFolds]
  );
  return [query ? searchFolds : kept, setFolded];
}
function useNow() {
  const [now, setNow] = (0, import_react4.useState)(Date.now);
  (0, import_react4.useEffect)(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE_MS);
    return () => clearInterval(timer);
  }, []);
  return now;
}
function useSnippets(host, query) {
  const [found, setFound] = (0, import_react4.useState)({ query: "", snippets: NO_SNIPPETS });
  (0, import_react4.useEffect)(() => {
    if (!query) return void 0;
    const request = new AbortController();
    const find = async () => setFound({ query, snippets: await host.searchContent(query, request.signal).catch(() => NO_SNIPPETS) });
    const timer = setTimeout(find, SEARCH_DELAY_MS);
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [host, query]);
  return found.query === query ? found.snippets : NO_SNIPPETS;
}
function useTails(call, onScreen) {
  const [tails, setTails] = (0, import_react4.useState)({});
  const loaded = (0, import_react4.useRef)(/* @__PURE__ */ new Map());
  const queue = (0, import_react4.useRef)(Promise.resolve());
  const versions = JSON.stringify(onScreen.filter(({ blank }) => !blank).map(({ id, updatedAt, mark }) => [id, `${updatedAt} ${mark}`]));
  (0, import_react4.useEffect)(() => {
    let wanted = true;
    const load = async () => {
      const due = JSON.parse(versions).filter(([id, version]) => loaded.current.get(id) !== version);
      if (!wanted || due.length === 0) return;
      const { summaries } = await call("session-summaries", { sessionIds: due.map(([id]) => id) });
      for (const [id, version] of due) loaded.current.set(id, version);
      setTails((known) => ({ ...known, ...summaries }));
    };
    const timer = setTimeout(() => queue.current = queue.current.then(load).catch(() => void 0), TAILS_DELAY_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [call, versions]);
  return tails;
}
function useLoaded(load) {
  const [state, setState] = (0, import_react4.useState)({});
  const [loadOnce] = (0, import_react4.useState)(() => load);
  (0, import_react4.useEffect)(() => {
    loadOnce().then(
      (value) => setState({ value }),
      (error) => setState({ problem: messageOf(error) })
    );
  }, [loadOnce]);
  return state;
}

// sidebar/dialogs/FolderBrowser.tsx
var import_jsx_runtime3 = require("react/jsx-runtime");
function FolderBrowser({ start, onPick }) {
  const { t, host } = useApp();
  const first = useLoaded(() => host.navigation.listDirectory(start));
  const [entered, setEntered] = (0, import_react5.useState)();
  const { value: listing, problem } = entered ?? first;
  const [newName, setNewName] = (0, import_react5.useState)("");
  const list = (0, import_react5.useRef)(null);
  async function enter(path) {
    try {
      const value = await host.navigation.listDirectory(await path);
      setEntered({ value });
      onPick(value.path);
      setNewName("");
      list.current?.focus();
    } catch (error) {
      setEntered({ value: listing, problem: messageOf(error) });
    }
  }
  const folders = listing?.entries.filter(({ hidden }) => !hidden);
  const create = () => listing && newName.trim() && enter(host.navigation.createDirectory(listing.path, newName.trim()));
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "dwt-folders", role: "group", "aria-label": t("folders"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("div", { className: "dwt-crumbs", children: listing?.crumbs.map(({ name, path }) => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("button", { type: "button", onClick: () => enter(path), children: name }, path)) }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { ref: list, tabIndex: -1, className: "dwt-folder-list", children: [
      folders?.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { className: "dwt-empty", children: t("folders.none") }),
      folders?.map(({ name, path }) => /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("button", { type: "button", onClick: () => enter(path), children: [
        /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(icons.folder, { size: 16 }),
        /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { className: "dwt-label", children: name })
      ] }, path))
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "dwt-inline", children: [
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(
        import_dsh_client_ui_primitives3.Input,
        {
          "aria-label": t("folders.new"),
          placeholder: t("folders.new"),
          value: newName,
          onChange: (event) => setNewName(event.target.value),
          onKeyDown: (event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
            event.preventDefault();
            void create();
          }
        }
      ),
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(import_dsh_client_ui_primitives3.Button, { variant: "outline", size: "sm", disabled: !newName.trim(), onClick: create, children: t("folders.create") })
    ] }),
    problem && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { className: "dwt-problem", role: "alert", children: problem })
  ] });
}

// sidebar/dialogs/AddWorkspace.tsx
var import_jsx_runtime4 = require("react/jsx-runtime");
async function register({ host }, path) {
  host.navigation.startSession((await host.workspaces.create({ path })).workspaceId);
}
function addWorkspace(app) {
  app.run(
    () => app.host.navigation.pickDirectory().then(
      async (path) => path && register(app, path),
      () => app.show(/* @__PURE__ */ (0, import_jsx_runtime4.jsx)(AddWorkspace, {}))
    )
  );
}
function AddWorkspace() {
  const app = useApp();
  const { t } = app;
  const [path, setPath] = (0, import_react6.useState)("");
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(Dialog, { title: t("workspace.add"), size: "medium", submit: { label: t("add"), disabled: !path.trim(), run: () => register(app, path.trim()) }, children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(TextField, { label: t("field.path"), value: path, onChange: setPath }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(FolderBrowser, { onPick: setPath })
  ] });
}

// sidebar/IconButton.tsx
var import_dsh_client_ui_primitives4 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime5 = require("react/jsx-runtime");
var TOOLTIP_DELAY_MS = 500;
function IconButton({ icon: Glyph, label, ...button }) {
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(import_dsh_client_ui_primitives4.Tooltip, { label, side: "bottom", delayMs: TOOLTIP_DELAY_MS, children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("button", { type: "button", className: "dwt-icon-button", "aria-label": label, ...button, children: /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Glyph, { size: 16 }) }) });
}

// sidebar/Header.tsx
var import_jsx_runtime6 = require("react/jsx-runtime");
function Header({ wide, view, onView, expand }) {
  const app = useApp();
  const { t } = app;
  const searching = view.query !== void 0;
  const change = (part) => {
    expand();
    onView({ ...view, ...part });
  };
  return /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)(import_jsx_runtime6.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("div", { className: "dwt-header", children: [
      wide && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("span", { className: "dwt-heading", children: t(view.archive ? "archive" : "projects") }),
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(IconButton, { icon: icons.search, label: t("search"), "aria-pressed": searching, onClick: () => change({ query: searching && wide ? void 0 : "" }) }),
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(IconButton, { icon: icons.archive, label: t("archive"), "aria-pressed": view.archive, onClick: () => change({ archive: !view.archive }) }),
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(IconButton, { icon: icons.addWorkspace, label: t("workspace.add"), onClick: () => addWorkspace(app) })
    ] }),
    wide && searching && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(
      import_dsh_client_ui_primitives5.Input,
      {
        autoFocus: true,
        type: "search",
        className: "dwt-search",
        "aria-label": t("search"),
        placeholder: t("search.hint"),
        value: view.query,
        onChange: (event) => change({ query: event.target.value }),
        onKeyDown: (event) => event.key === "Escape" && change({ query: void 0 })
      }
    )
  ] });
}

// sidebar/model/groups.ts
var baseName = (path) => path.slice(path.lastIndexOf("/") + 1) || path;
function toPlace(path, notes, workspace, project, worktree) {
  const title = notes?.title ?? (workspace?.title === baseName(path) ? void 0 : workspace?.title);
  const icon = notes?.icon ?? (worktree && !worktree.subfolder ? "branch" : "folder");
  const label = title ?? worktree?.subfolder ?? worktree?.branch ?? baseName(path);
  return { path, title, label, icon, color: notes?.color ?? "gray", note: notes?.note, project, worktree, workspaceId: workspace?.workspaceId, sessions: [] };
}
function placeOf(places, cwd = "") {
  for (let path = cwd; path; path = path.slice(0, Math.max(path.lastIndexOf("/"), 0))) {
    const place = places.get(path);
    if (place) return place;
  }
  return void 0;
}
function group(lineage, tasks, workspaces, sessions) {
  const registered = new Map(workspaces.map((workspace) => [workspace.path, workspace]));
  const places = /* @__PURE__ */ new Map();
  const keep = (place) => places.set(place.path, place) && place;
  const projects = (lineage?.projects ?? []).map((project) => ({
    project,
    tasks: tasks.filter((task) => task.repo_root === project.root),
    places: project.worktrees.map((worktree) => keep(toPlace(worktree.path, worktree, registered.get(worktree.path), project, worktree))).filter((place) => !place.worktree?.hidden)
  }));
  const notes = new Map(lineage?.others.map((other) => [other.path, other]));
  const others = workspaces.filter(({ path }) => !places.has(path)).map((workspace) => keep(toPlace(workspace.path, notes.get(workspace.path), workspace)));
  const strays = [];
  for (const session of sessions) {
    const place = placeOf(places, session.cwd);
    if (place && !place.worktree?.hidden) place.sessions.push(session);
    else strays.push(session);
  }
  return { projects, others, strays };
}

// sidebar/model/rows.ts
var SESSIONS_SHOWN = 5;
var MARKS_BY_URGENCY = ["waiting", "running", "unseen"];
var sessionNodes = (sessions, place) => sessions.map((session) => ({ key: `session:${session.id}`, item: { kind: "session", session, place } }));
var placeKey = (path) => `place:${path}`;
var projectKey = (project) => `project:${project.root}`;
var placeNode = (place) => ({ key: placeKey(place.path), item: { kind: "place", place }, children: sessionNodes(place.sessions, place) });
function toNodes({ projects, others, strays }) {
  const nodes = projects.map(({ project, places, tasks }) => {
    const children = places.map(placeNode);
    const taskNodes = tasks.map((task) => ({ key: `task:${task.id}`, item: { kind: "task", task, project } }));
    if (tasks.length > 0) children.push({ key: `tasks:${project.root}`, item: { kind: "tasks", tasks }, children: taskNodes });
    return { key: projectKey(project), item: { kind: "project", project }, children };
  });
  const rest = others.map(placeNode);
  if (strays.length > 0) rest.push({ key: "strays", item: { kind: "strays" }, children: sessionNodes(strays) });
  return rest.length > 0 ? [...nodes, { key: "others", item: { kind: "others" }, children: rest }] : nodes;
}
var archivedNodes = (sessions) => sessions.map((session) => ({ key: `archived:${session.id}`, item: { kind: "archived", session } }));
function searchable(item) {
  if (item.kind === "project") return [item.project.name, item.project.origin];
  if (item.kind === "place") return [item.place.label, item.place.worktree?.branch, item.place.note];
  if (item.kind === "task") return [item.task.task];
  return "session" in item && !item.session.blank ? [item.session.title] : [];
}
function search(nodes, query, snippets) {
  const wanted = query.toLowerCase();
  return nodes.flatMap((node) => {
    const { item } = node;
    if (searchable(item).some((text) => text?.toLowerCase().includes(wanted)) || "session" in item && snippets.has(item.session.id)) return [node];
    const children = search(node.children ?? [], query, snippets);
    return children.length > 0 ? [{ ...node, children }] : [];
  });
}
var hasMark = ({ item, children }, mark) => item.kind === "session" ? item.session.mark === mark : (children ?? []).some((child) => hasMark(child, mark));
function shorten({ key, children = [] }, showsAll) {
  const moreKey = `more:${key}`;
  if (showsAll(moreKey)) return children;
  const shown = children.filter(({ item }, index) => item.kind !== "session" || index < SESSIONS_SHOWN || item.session.mark || item.session.current);
  const hidden = children.length - shown.length;
  return hidden > 0 ? [...shown, { key: moreKey, item: { kind: "more", hidden } }] : shown;
}
function flatten(nodes, folds, showsAll) {
  const rows = [];
  const visit = (siblings, level, parent) => {
    siblings.forEach((node, index) => {
      const { key, item, children } = node;
      const expanded = children?.length ? !folds.has(key) : void 0;
      const mark = expanded === false ? MARKS_BY_URGENCY.find((each) => hasMark(node, each)) : void 0;
      rows.push({ key, item, level, parent, position: index + 1, siblings: siblings.length, expanded, mark });
      if (expanded) visit(shorten(node, showsAll), level + 1, key);
    });
  };
  visit(nodes, 1);
  return rows;
}

// sidebar/tree/Tree.tsx
var import_react14 = require("react");

// sidebar/dialogs/EditPlace.tsx
var import_react7 = require("react");
var import_jsx_runtime7 = require("react/jsx-runtime");
var addressOf = ({ path, project }) => ({ path, repoPath: project?.workspace ?? path });
function RenamePlace({ place }) {
  const { t, call } = useApp();
  const [title, setTitle] = (0, import_react7.useState)(place.title ?? "");
  const [look, setLook] = (0, import_react7.useState)({ icon: place.icon, color: place.color });
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(Dialog, { title: t("rename"), submit: { label: t("save"), run: () => call("workspace-note", { ...addressOf(place), title, ...look }) }, children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(TextField, { label: t("field.name"), placeholder: place.title ? void 0 : place.label, value: title, onChange: setTitle }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(LookField, { value: look, onChange: setLook })
  ] });
}
function EditNote({ place }) {
  const { t, call } = useApp();
  const [note, setNote] = (0, import_react7.useState)(place.note ?? "");
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Dialog, { title: place.label, submit: { label: t("save"), run: () => call("workspace-note", { ...addressOf(place), note }) }, children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(NoteField, { value: note, onChange: setNote }) });
}
function ForgetPlace({ place }) {
  const { t, call } = useApp();
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(Dialog, { title: t("forget"), submit: { label: t("remove"), danger: true, run: () => call("workspace-forget", addressOf(place)) }, children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("p", { children: t("forget.explain", { name: place.label }) }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("code", { children: place.path })
  ] });
}

// sidebar/dialogs/NewWorktree.tsx
var import_dsh_client_ui_primitives6 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react8 = require("react");
var import_jsx_runtime8 = require("react/jsx-runtime");
function BaseField({ info, value, onChange }) {
  const { t } = useApp();
  const options = (prefix, branches = {}) => Object.keys(branches).map((name) => /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("option", { value: prefix + name, children: name }, name));
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Field, { label: t("field.base"), children: /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("select", { value, onChange: (event) => onChange(event.target.value), children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("option", { value: "HEAD", children: info?.head ? `HEAD (${info.head})` : "HEAD" }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("optgroup", { label: t("branches.local"), children: options("refs/heads/", info?.local) }),
    Object.keys(info?.remote ?? {}).length > 0 && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("optgroup", { label: t("branches.remote"), children: options("refs/remotes/", info?.remote) })
  ] }) });
}
function ExistingBranchField({ info, value, onChange }) {
  const { t } = useApp();
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Field, { label: t("field.branch"), children: /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("select", { value, onChange: (event) => onChange(event.target.value), children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("option", { value: "", disabled: true, children: t("branches.choose") }),
    Object.entries(info?.local ?? {}).map(([name, path]) => /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("option", { value: name, disabled: path !== null, children: path === null ? name : t("branches.inUse", { name, folder: baseName(path) }) }, name))
  ] }) });
}
function NewWorktree({ project }) {
  const { t, call, host, show, setFolded } = useApp();
  const repoPath = project.workspace;
  const { value: info, problem } = useLoaded(() => call("repo-info", { repoPath }));
  const [mode, setMode] = (0, import_react8.useState)("new");
  const [newBranch, setNewBranch] = (0, import_react8.useState)("");
  const [existingBranch, setExistingBranch] = (0, import_react8.useState)("");
  const [baseRef, setBaseRef] = (0, import_react8.useState)("HEAD");
  const [title, setTitle] = (0, import_react8.useState)("");
  const [look, setLook] = (0, import_react8.useState)({ icon: "branch", color: "gray" });
  const [note, setNote] = (0, import_react8.useState)("");
  const [typedPath, setTypedPath] = (0, import_react8.useState)();
  const [parent, setParent] = (0, import_react8.useState)();
  const [browsing, setBrowsing] = (0, import_react8.useState)(false);
  const createBranch = mode === "new";
  const branch = createBranch ? newBranch.trim() : existingBranch;
  const path = typedPath ?? (info ? `${parent ?? info.worktree_folder}/${branch}` : "");
  function pickParent(folder) {
    if (!folder) return;
    setParent(folder);
    setTypedPath(void 0);
  }
  async function create() {
    const chosenPath = (typedPath ?? parent) === void 0 ? void 0 : path.trim() || void 0;
    const request = { repoPath, branch, createBranch, baseRef: createBranch ? baseRef : void 0, path: chosenPath, title, note, ...look };
    const { steps } = await call("worktree-create", request).catch((error) => {
      throw isRefusal(error, "repo_not_allowed") ? new Error(t("worktree.outside")) : error;
    });
    setFolded(projectKey(project), false);
    const problems = steps.flatMap((step) => step.problem ?? []);
    if (problems.length === 0) return void 0;
    show(/* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Notice, { title: t("worktree.madeWithProblems"), text: problems.join("\n") }));
    return "replaced";
  }
  const modes = ["new", "existing"].map((value) => ({ value, label: t(`branches.${value}`) }));
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(Dialog, { title: t("worktree.newIn", { project: project.name }), size: "medium", problem, submit: { label: t("create"), disabled: !branch || !info, run: create }, children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Choices, { label: t("field.branchKind"), choices: modes, value: mode, onChange: setMode }),
    createBranch ? /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(import_jsx_runtime8.Fragment, { children: [
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(TextField, { autoFocus: newBranch === "", label: t("field.branchName"), placeholder: "feature/login", value: newBranch, onChange: setNewBranch }),
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(BaseField, { info, value: baseRef, onChange: setBaseRef })
    ] }) : /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(ExistingBranchField, { info, value: existingBranch, onChange: setExistingBranch }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("details", { children: [
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("summary", { children: t("advanced") }),
      /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "dwt-form", children: [
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(TextField, { label: t("field.name"), placeholder: branch, value: title, onChange: setTitle }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(LookField, { value: look, onChange: setLook }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(NoteField, { value: note, onChange: setNote }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "dwt-inline", children: [
          /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(TextField, { label: t("field.path"), value: path, onChange: setTypedPath }),
          /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(import_dsh_client_ui_primitives6.Button, { variant: "outline", size: "sm", onClick: () => host.navigation.pickDirectory().then(pickParent, () => setBrowsing(!browsing)), children: t("browse") })
        ] }),
        browsing && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(FolderBrowser, { start: project.root, onPick: pickParent })
      ] })
    ] })
  ] });
}

// sidebar/dialogs/Trash.tsx
var import_react9 = require("react");

// sidebar/locale/time.ts
var MINUTES_IN = [
  ["time.years", 525600],
  ["time.months", 43200],
  ["time.days", 1440],
  ["time.hours", 60],
  ["time.minutes", 1]
];
function relativeTime(t, agoMs) {
  const minutes = agoMs / 6e4;
  const unit = MINUTES_IN.find(([, size]) => minutes >= size);
  return unit ? t(unit[0], { n: Math.floor(minutes / unit[1]) }) : t("time.now");
}

// sidebar/dialogs/Trash.tsx
var import_jsx_runtime9 = require("react/jsx-runtime");
function Trash({ project }) {
  const { t, call } = useApp();
  const repoPath = project.workspace;
  const now = useNow();
  const { value, problem } = useLoaded(() => call("trash", { repoPath }));
  const [restoreId, setRestoreId] = (0, import_react9.useState)();
  const submit = { label: t("restore"), disabled: !restoreId, run: () => call("restore", { repoPath, restoreId }) };
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)(Dialog, { title: t("trash.title", { project: project.name }), size: "medium", problem, submit, children: [
    value?.entries.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("p", { children: t("trash.empty") }),
    value?.entries.map(({ restore_id: id, task, kind, removed_at: removedAt }) => /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("label", { className: "dwt-check", children: [
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("input", { type: "radio", name: "entry", checked: id === restoreId, onChange: () => setRestoreId(id) }),
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "dwt-label", children: task }),
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "dwt-tag", children: t(`trash.${kind}`) }),
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("span", { className: "dwt-trailing", children: relativeTime(t, now - Date.parse(removedAt)) })
    ] }, id))
  ] });
}

// sidebar/tree/places.tsx
var import_jsx_runtime10 = require("react/jsx-runtime");
function projectView(project, { t, show }) {
  const add = { label: t("worktree.new"), icon: icons.add, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime10.jsx)(NewWorktree, { project })) };
  return {
    label: project.name,
    beside: project.origin && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "dwt-aside", children: project.origin }),
    tooltip: [project.origin, project.root],
    button: add,
    menu: [add, { label: t("trash.open"), icon: icons.restore, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Trash, { project })) }]
  };
}
function placeView(place, { t, host, show, run, setFolded }) {
  const { worktree, label, path, note } = place;
  const Glyph = placeIcons[place.icon];
  const branch = worktree && (worktree.branch ?? t("detached"));
  const startSession = () => run(async () => {
    host.navigation.startSession(place.workspaceId ?? (await host.workspaces.create({ path })).workspaceId);
    setFolded(placeKey(path), false);
  });
  const newSession = { label: t("session.new"), icon: icons.newSession, run: startSession };
  return {
    icon: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "dwt-tinted", "data-color": place.color, "data-icon": place.icon, children: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Glyph, { size: 16 }) }),
    label,
    beside: /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(import_jsx_runtime10.Fragment, { children: [
      branch && branch !== label && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "dwt-aside", children: branch }),
      worktree?.main && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "dwt-tag", children: t("main") }),
      note && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "dwt-hint", children: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(icons.note, { size: 12 }) })
    ] }),
    tooltip: [note, branch !== label && branch, path],
    activate: startSession,
    button: newSession,
    menu: [
      newSession,
      { label: t("rename"), icon: icons.edit, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime10.jsx)(RenamePlace, { place })) },
      { label: t("note"), icon: icons.note, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime10.jsx)(EditNote, { place })) },
      { label: t("forget"), icon: icons.trash, danger: true, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime10.jsx)(ForgetPlace, { place })) }
    ]
  };
}

// sidebar/tree/sessions.tsx
var import_dsh_client_ui_primitives7 = require("@deepseek-ai/dsh-client-ui-primitives");

// sidebar/dialogs/RenameSession.tsx
var import_react10 = require("react");
var import_jsx_runtime11 = require("react/jsx-runtime");
function RenameSession({ session }) {
  const { t, host } = useApp();
  const [title, setTitle] = (0, import_react10.useState)(session.title);
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Dialog, { title: t("rename"), submit: { label: t("save"), disabled: !title.trim(), run: () => host.renameSession(session.id, title.trim()) }, children: /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(TextField, { label: t("field.name"), value: title, onChange: setTitle, onFocus: (event) => event.target.select() }) });
}

// sidebar/tree/sessions.tsx
var import_jsx_runtime12 = require("react/jsx-runtime");
function SessionMark({ mark }) {
  const { t } = useApp();
  return /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dwt-mark", "data-mark": mark, role: "img", "aria-label": t(`mark.${mark}`), children: mark === "unseen" ? /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(icons.check, { size: 14 }) : /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(import_dsh_client_ui_primitives7.StateDot, { state: mark === "running" ? "ongoing" : "warning" }) });
}
var Initial = ({ of }) => /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dwt-initial", children: Array.from(of)[0] });
function sessionMenu(session, place, { t, host, call, run, show }) {
  const fork = (mode) => () => run(async () => {
    const title = t("fork.title", { title: session.title });
    const forked = await call("session-fork", { sourceSessionId: session.id, mode, title, repoPath: place?.project?.workspace });
    host.openSession(forked.session_id);
    if (forked.problems.length > 0) throw new Error(forked.problems.join("\n"));
  });
  return [
    { label: t("rename"), icon: icons.edit, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime12.jsx)(RenameSession, { session })) },
    { label: t("fork.focus"), icon: icons.focus, run: fork("focus") },
    { label: t("fork.full"), icon: icons.branch, run: fork("full") },
    { label: t("session.archive"), icon: icons.archive, run: () => run(() => host.navigation.archiveSession(session.id)) }
  ];
}
function sessionView(session, place, { app, now, sessions, forks, tails, snippets }) {
  const { t } = app;
  const { id, mark, blank } = session;
  const label = blank ? t("session.new") : session.title;
  const icon = mark && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(SessionMark, { mark });
  const view = { icon, railIcon: icon ?? /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(Initial, { of: label }), label, selected: session.current, activate: () => app.host.openSession(id) };
  if (blank) return view;
  const source = forks?.[id]?.source;
  const forkedFrom = source && t("fork.of", { title: sessions.find((each) => each.id === source)?.title ?? source });
  const snippet = snippets.get(id);
  return {
    ...view,
    tooltip: [mark && t(`mark.${mark}`), forkedFrom, session.cwd !== place?.path && session.cwd],
    beside: forkedFrom && /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dwt-hint", role: "img", "aria-label": forkedFrom, children: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(icons.branch, { size: 12 }) }),
    trailing: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("time", { dateTime: new Date(session.updatedAt).toISOString(), children: relativeTime(t, now - session.updatedAt) }),
    below: snippet ? /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dwt-aside", children: snippet }) : /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dwt-tail", children: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("bdi", { children: tails[id] }) }),
    menu: sessionMenu(session, place, app)
  };
}
function archivedView(session, { app: { t, host, run }, now }) {
  const { navigation } = host;
  const bringBack = navigation.unarchiveSession && {
    label: t("session.unarchive"),
    icon: icons.restore,
    run: () => run(async () => navigation.unarchiveSession?.(session.id))
  };
  return {
    icon: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)(icons.archive, { size: 16 }),
    label: session.title,
    tooltip: [session.cwd, !bringBack && t("session.staysArchived")],
    trailing: relativeTime(t, now - session.updatedAt),
    below: /* @__PURE__ */ (0, import_jsx_runtime12.jsx)("span", { className: "dwt-aside", children: baseName(session.cwd ?? "") }),
    button: bringBack,
    menu: bringBack && [bringBack]
  };
}

// sidebar/tree/tasks.tsx
var import_dsh_client_ui_primitives8 = require("@deepseek-ai/dsh-client-ui-primitives");

// sidebar/dialogs/CleanUp.tsx
var import_react11 = require("react");
var import_jsx_runtime13 = require("react/jsx-runtime");
async function remove({ t, call, toast }, task, project, force) {
  await call("task-cleanup", { repoPath: project.workspace, worktreeId: task.id, force });
  toast(t("cleanUp.done", { task: task.task }));
}
function cleanUp(app, task, project) {
  app.run(
    () => remove(app, task, project, false).catch((error) => {
      if (!isRefusal(error, "unmerged_work")) throw error;
      app.show(/* @__PURE__ */ (0, import_jsx_runtime13.jsx)(ConfirmLoss, { task, project, loss: error.data }));
    })
  );
}
function LossList({ label, items = [], total = items.length }) {
  const { t } = useApp();
  if (total === 0) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("div", { className: "dwt-field", children: [
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("span", { children: label }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("ul", { className: "dwt-list", "aria-label": label, children: [
      items.map((item) => /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("li", { children: item }, item)),
      total > items.length && /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("li", { children: t("andMore", { n: total - items.length }) })
    ] })
  ] });
}
function ConfirmLoss({ task, project, loss }) {
  const app = useApp();
  const { t } = app;
  const [acknowledged, setAcknowledged] = (0, import_react11.useState)(false);
  const submit = { label: t("remove"), danger: true, disabled: !acknowledged, run: () => remove(app, task, project, true) };
  return /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)(Dialog, { title: t("cleanUp.title", { task: task.task }), size: "medium", submit, children: [
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("p", { children: t("cleanUp.explain") }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(LossList, { label: t("cleanUp.commits"), items: loss.commits, total: loss.commits_total }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsx)(LossList, { label: t("cleanUp.files"), items: loss.files, total: loss.files_total }),
    /* @__PURE__ */ (0, import_jsx_runtime13.jsxs)("label", { className: "dwt-check", children: [
      /* @__PURE__ */ (0, import_jsx_runtime13.jsx)("input", { type: "checkbox", checked: acknowledged, onChange: (event) => setAcknowledged(event.target.checked) }),
      t("cleanUp.acknowledge")
    ] })
  ] });
}

// sidebar/dialogs/Diff.tsx
var import_jsx_runtime14 = require("react/jsx-runtime");
var LINE_KINDS = { "+": "added", "-": "removed", "@": "hunk" };
function FilePatch({ patch }) {
  const lines = patch.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const kindOf = (line, index) => firstHunk < 0 || index < firstHunk ? "header" : LINE_KINDS[line[0]];
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("div", { className: "dwt-file", children: lines.map((line, index) => /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("div", { "data-line": kindOf(line, index), children: line }, index)) });
}
function Diff({ task, project }) {
  const { t, call } = useApp();
  const { value, problem } = useLoaded(() => call("task-diff", { repoPath: project.workspace, worktreeId: task.id }));
  return /* @__PURE__ */ (0, import_jsx_runtime14.jsxs)(Dialog, { title: t("diff.title", { task: task.task }), size: "large", problem, children: [
    /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("div", { className: "dwt-patch", tabIndex: 0, children: value?.patch ? value.patch.split(/^(?=diff --git )/m).map((patch, index) => /* @__PURE__ */ (0, import_jsx_runtime14.jsx)(FilePatch, { patch }, index)) : !problem && t(value ? "diff.empty" : "working") }),
    value?.truncated && /* @__PURE__ */ (0, import_jsx_runtime14.jsx)("p", { children: t("diff.truncated") })
  ] });
}

// sidebar/dialogs/Resolve.tsx
var import_react12 = require("react");
var import_jsx_runtime15 = require("react/jsx-runtime");
function announceMerge({ t, toast }, task, result) {
  if (result.state === "failed") throw new Error(result.error?.message);
  toast(t(`merge.${result.state}`, { task: task.task, branch: result.integration_branch }));
}
function Resolve({ task, project }) {
  const app = useApp();
  const { t, call } = app;
  const [accept, setAccept] = (0, import_react12.useState)([]);
  const toggle = (file) => setAccept(accept.includes(file) ? accept.filter((each) => each !== file) : [...accept, file]);
  const resolve = async () => announceMerge(app, task, await call("task-queue", { repoPath: project.workspace, action: "resolve", jobId: task.job?.job_id, accept }));
  return /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)(Dialog, { title: t("resolve.title", { task: task.task }), size: "medium", submit: { label: t("resolve.submit"), run: resolve }, children: [
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("p", { children: t("resolve.explain") }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("code", { children: task.scene?.path }),
    /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("div", { className: "dwt-field", children: [
      /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("span", { children: t("resolve.accept") }),
      task.scene?.conflict_files.map((file) => /* @__PURE__ */ (0, import_jsx_runtime15.jsxs)("label", { className: "dwt-check", children: [
        /* @__PURE__ */ (0, import_jsx_runtime15.jsx)("input", { type: "checkbox", checked: accept.includes(file), onChange: () => toggle(file) }),
        file
      ] }, file))
    ] })
  ] });
}

// sidebar/tree/tasks.tsx
var import_jsx_runtime16 = require("react/jsx-runtime");
var FILES_IN_TOOLTIP = 8;
var JOB_MARKS = ["conflicted", "failed", "queued", "applying"];
function marksOf({ job, busy, state, dirty, ahead, overlaps }) {
  const marks = JOB_MARKS.filter((mark) => mark === job?.state);
  if (busy) marks.push("busy");
  if (state === "orphaned") marks.push("orphaned");
  if (dirty) marks.push("dirty");
  if (ahead > 0) marks.push("ahead");
  if (state === "merged" && marks.length === 0) marks.push("merged");
  if (overlaps.length > 0) marks.push("overlap");
  return marks;
}
function taskMenu(task, project, app) {
  const { t, call, run, show } = app;
  const about = { repoPath: project.workspace, worktreeId: task.id, jobId: task.job?.job_id };
  const queue = (action) => () => run(async () => announceMerge(app, task, await call("task-queue", { ...about, action })));
  const state = task.job?.state ?? "";
  const unfinished = ["queued", "applying", "conflicted"].includes(state);
  const actions = [
    { label: t("task.diff"), icon: icons.diff, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Diff, { task, project })) },
    !unfinished && { label: t("task.merge"), icon: icons.branch, run: () => run(async () => announceMerge(app, task, await call("task-merge", about))) },
    state === "conflicted" && { label: t("task.resolve"), icon: icons.check, run: () => show(/* @__PURE__ */ (0, import_jsx_runtime16.jsx)(Resolve, { task, project })) },
    ["conflicted", "failed"].includes(state) && { label: t("task.retry"), icon: icons.restore, run: queue("retry") },
    ["conflicted", "queued"].includes(state) && { label: t("task.cancel"), icon: icons.close, run: queue("cancel") },
    { label: t("task.cleanUp"), icon: icons.trash, danger: true, disabled: unfinished, run: () => cleanUp(app, task, project) }
  ];
  return actions.filter((action) => action !== false);
}
function taskView(task, project, app) {
  const { t } = app;
  const marks = marksOf(task);
  const wording = (mark) => t(`task.mark.${mark}`, { n: task.ahead });
  const overlaps = task.overlaps.map((other) => t("task.overlaps", { task: other.task, files: other.files.slice(0, FILES_IN_TOOLTIP).join(", ") }));
  const working = marks.includes("busy") || marks.includes("applying");
  const menu = taskMenu(task, project, app);
  return {
    icon: working ? /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(import_dsh_client_ui_primitives8.StateDot, { state: "ongoing" }) : /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "dwt-task", "data-mark": marks[0], children: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(icons.branch, { size: 14 }) }),
    label: task.task,
    tooltip: [marks.map(wording).join(" · "), ...overlaps, t("task.into", { branch: task.integration_branch })],
    below: marks.length === 0 ? t("task.untouched") : marks.map((mark) => /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "dwt-tag", "data-mark": mark, children: wording(mark) }, mark)),
    activate: menu[0].run,
    menu
  };
}
function tasksView(tasks, { t }) {
  const conflicted = tasks.some(({ job }) => job?.state === "conflicted");
  return {
    icon: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(icons.tasks, { size: 16 }),
    label: t("tasks"),
    beside: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "dwt-aside", children: tasks.length }),
    trailing: conflicted && /* @__PURE__ */ (0, import_jsx_runtime16.jsx)("span", { className: "dwt-task", "data-mark": "conflicted", role: "img", "aria-label": t("task.mark.conflicted"), children: /* @__PURE__ */ (0, import_jsx_runtime16.jsx)(icons.warning, { size: 14 }) })
  };
}

// sidebar/tree/describe.tsx
var import_jsx_runtime17 = require("react/jsx-runtime");
function describe({ key, item, expanded }, around) {
  const { app } = around;
  const folder = expanded ? /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(icons.folderOpen, { size: 16 }) : /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(icons.folder, { size: 16 });
  switch (item.kind) {
    case "project":
      return { ...projectView(item.project, app), icon: folder };
    case "others":
    case "strays":
      return { icon: folder, label: app.t(item.kind) };
    case "place":
      return placeView(item.place, app);
    case "session":
      return sessionView(item.session, item.place, around);
    case "archived":
      return archivedView(item.session, around);
    case "more":
      return { icon: null, railIcon: /* @__PURE__ */ (0, import_jsx_runtime17.jsx)(icons.more, { size: 16 }), label: app.t("more", { n: item.hidden }), activate: () => around.showAll(key) };
    case "tasks":
      return tasksView(item.tasks, app);
    case "task":
      return taskView(item.task, item.project, app);
  }
}

// sidebar/tree/RowMenu.tsx
var import_dsh_client_ui_primitives9 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react13 = require("react");
var import_jsx_runtime18 = require("react/jsx-runtime");
var STEPS = { ArrowDown: 1, ArrowUp: -1, Tab: 1 };
var menuItems = () => [...document.querySelectorAll("[role=menu] [role=menuitem]:not(:disabled)")];
function RowMenu({ menu: { actions, at, row }, onClose }) {
  (0, import_react13.useEffect)(() => {
    const frame = requestAnimationFrame(() => menuItems()[0]?.focus());
    const onKeyDown = (event) => {
      if (event.key === "Escape") row?.focus();
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      event.stopPropagation();
      const items = menuItems();
      const step = event.shiftKey ? -STEPS[event.key] : STEPS[event.key];
      items.at((items.indexOf(document.activeElement) + step) % items.length)?.focus();
    };
    addEventListener("keydown", onKeyDown, true);
    return () => {
      cancelAnimationFrame(frame);
      removeEventListener("keydown", onKeyDown, true);
    };
  }, [row, at]);
  return /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(
    import_dsh_client_ui_primitives9.Menu,
    {
      open: true,
      portal: true,
      anchor: null,
      getAnchorRect: (0, import_react13.useCallback)(() => at, [at]),
      items: actions.map(({ label, icon: Glyph, danger, disabled }, index) => ({ id: String(index), label, icon: /* @__PURE__ */ (0, import_jsx_runtime18.jsx)(Glyph, { size: 16 }), danger, disabled })),
      onClose,
      onSelect: (index) => {
        onClose();
        row?.focus();
        actions[Number(index)].run();
      }
    }
  );
}

// sidebar/tree/TreeRow.tsx
var import_dsh_client_ui_primitives10 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_jsx_runtime19 = require("react/jsx-runtime");
function TreeRow({ row, view, box, wide, active, onFocus, onMenu }) {
  const { t, setFolded } = useApp();
  const { button, menu } = view;
  const tabIndex = active ? 0 : -1;
  const activate = () => row.expanded === void 0 ? view.activate?.() : setFolded(row.key, row.expanded);
  function openMenu(event, at = event.currentTarget.getBoundingClientRect()) {
    if (!menu) return;
    event.preventDefault();
    event.stopPropagation();
    onMenu({ actions: menu, at, row: event.currentTarget.closest("[role=treeitem]") });
  }
  function onKeyDown(event) {
    if (event.key === "ContextMenu" || event.shiftKey && event.key === "F10") return openMenu(event);
    if (event.target !== event.currentTarget || event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    activate();
  }
  const mark = row.mark && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(SessionMark, { mark: row.mark });
  const content = wide ? /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)(import_jsx_runtime19.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dwt-glyph", children: view.icon }),
    row.expanded !== void 0 && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dwt-glyph dwt-chevron", children: /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(icons.chevron, { size: 14 }) }),
    /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)("span", { className: "dwt-text", children: [
      /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)("span", { className: "dwt-line", children: [
        /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dwt-label", children: view.label }),
        view.beside,
        /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dwt-trailing", children: mark ?? view.trailing }),
        /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)("span", { className: "dwt-actions", onClick: (event) => event.stopPropagation(), children: [
          menu && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(IconButton, { icon: icons.more, label: t("menu", { name: view.label }), tabIndex, "aria-haspopup": "menu", onClick: openMenu }),
          button && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(IconButton, { icon: button.icon, label: button.label, tabIndex, onClick: button.run })
        ] })
      ] }),
      view.below && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dwt-below", children: view.below })
    ] })
  ] }) : /* @__PURE__ */ (0, import_jsx_runtime19.jsxs)(import_jsx_runtime19.Fragment, { children: [
    view.railIcon ?? view.icon,
    mark && /* @__PURE__ */ (0, import_jsx_runtime19.jsx)("span", { className: "dwt-corner", children: mark })
  ] });
  const tooltip = [view.label, ...view.tooltip ?? []].filter(Boolean).join("\n");
  return /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(import_dsh_client_ui_primitives10.Tooltip, { label: tooltip, delayMs: TOOLTIP_DELAY_MS, maxWidth: 360, disabled: wide && !view.tooltip, children: /* @__PURE__ */ (0, import_jsx_runtime19.jsx)(
    "div",
    {
      role: "treeitem",
      className: "dwt-row",
      "data-kind": row.item.kind,
      "aria-label": view.label,
      "aria-level": row.level,
      "aria-posinset": row.position,
      "aria-setsize": row.siblings,
      "aria-expanded": row.expanded,
      "aria-selected": view.selected,
      tabIndex,
      style: box,
      onFocus,
      onClick: activate,
      onKeyDown,
      onContextMenu: (event) => openMenu(event, new DOMRect(event.clientX, event.clientY)),
      children: content
    }
  ) });
}

// sidebar/tree/Tree.tsx
var import_jsx_runtime20 = require("react/jsx-runtime");
var OVERSCAN_PX = 400;
var ONE_LINE_PX = 32;
var TWO_LINES_PX = 46;
var RAIL_PX = 36;
var MAX_TAILS = 100;
function layOut(rows, wide) {
  let total = 0;
  const boxes = rows.map((row) => {
    const { item } = row;
    const twoLines = item.kind === "task" || "session" in item && !item.session.blank;
    const height = wide ? twoLines ? TWO_LINES_PX : ONE_LINE_PX : RAIL_PX;
    total += height;
    return { row, top: total - height, height };
  });
  return { boxes, total };
}
function Tree({ rows, wide, ...rest }) {
  const app = useApp();
  const scroller = (0, import_react14.useRef)(null);
  const [scrollTop, setScrollTop] = (0, import_react14.useState)(0);
  const [menu, setMenu] = (0, import_react14.useState)();
  const [cursor, setCursor] = (0, import_react14.useState)({});
  const { boxes, total } = (0, import_react14.useMemo)(() => layOut(rows, wide), [rows, wide]);
  const active = rows.find(({ key }) => key === cursor.key) ?? rows[0];
  const isNear = (top) => top > scrollTop - OVERSCAN_PX && top < scrollTop + screen.height + OVERSCAN_PX;
  const drawn = boxes.filter(({ row, top }) => row === active || isNear(top));
  const onScreen = wide ? drawn.flatMap(({ row: { item } }) => item.kind === "session" ? [item.session] : []) : [];
  const surroundings = { ...rest, app, now: useNow(), tails: useTails(app.call, onScreen.slice(0, MAX_TAILS)) };
  (0, import_react14.useLayoutEffect)(() => {
    if (cursor.takeFocus) scroller.current?.querySelector('[role=treeitem][tabindex="0"]')?.focus();
  }, [cursor]);
  function onKeyDown(event) {
    const index = rows.indexOf(active);
    const moveTo = (key) => key && setCursor({ key, takeFocus: true });
    const keys = {
      ArrowDown: () => moveTo(rows[index + 1]?.key),
      ArrowUp: () => moveTo(rows[index - 1]?.key),
      Home: () => moveTo(rows[0].key),
      End: () => moveTo(rows.at(-1)?.key),
      ArrowRight: () => active.expanded === false ? app.setFolded(active.key, false) : active.expanded && moveTo(rows[index + 1].key),
      ArrowLeft: () => active.expanded ? app.setFolded(active.key, true) : moveTo(active.parent)
    };
    if (!(event.key in keys) || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    keys[event.key]();
  }
  return /* @__PURE__ */ (0, import_jsx_runtime20.jsxs)(import_jsx_runtime20.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("div", { ref: scroller, className: "dwt-scroller", onScroll: (event) => setScrollTop(event.currentTarget.scrollTop), children: /* @__PURE__ */ (0, import_jsx_runtime20.jsx)("div", { role: "tree", "aria-label": app.t("projects"), className: "dwt-tree", style: { height: total }, onKeyDown, children: drawn.map(({ row, top, height }) => /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(
      TreeRow,
      {
        row,
        view: describe(row, surroundings),
        box: { top, height },
        wide,
        active: row === active,
        onFocus: () => row.key !== cursor.key && setCursor({ key: row.key }),
        onMenu: setMenu
      },
      row.key
    )) }) }),
    menu && /* @__PURE__ */ (0, import_jsx_runtime20.jsx)(RowMenu, { menu, onClose: () => setMenu(void 0) })
  ] });
}

// sidebar/Sidebar.tsx
var import_jsx_runtime21 = require("react/jsx-runtime");
function Sidebar({ slot, services }) {
  const { host, call, refresh } = services;
  const { t } = slot;
  const sessions = useSessions(slot);
  const workspaces = slot.useWorkspaces((state) => state);
  const lineage = (0, import_react15.useSyncExternalStore)(services.lineage.subscribe, services.lineage.getSnapshot);
  const tasks = (0, import_react15.useSyncExternalStore)(services.tasks.subscribe, services.tasks.getSnapshot);
  const [unshortened, setUnshortened] = (0, import_react15.useState)([]);
  const [view, setView] = (0, import_react15.useState)({ archive: false });
  const [dialog, setDialog] = (0, import_react15.useState)({ element: null, count: 0 });
  const [toast, setToast] = (0, import_react15.useState)();
  const endToast = (0, import_react15.useCallback)(() => setToast(void 0), []);
  const query = view.query?.trim() ?? "";
  const snippets = useSnippets(host, query);
  const [folds, setFolded] = useFolds(query);
  const activity = [...workspaces.items.map(({ path }) => path), ...sessions.flatMap(({ id, mark }) => mark === "running" ? [id] : [])].join("\0");
  (0, import_react15.useEffect)(() => {
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [refresh, activity]);
  const app = (0, import_react15.useMemo)(() => {
    const show = (element) => setDialog(({ count }) => ({ element, count: count + 1 }));
    const run = (action) => void action().catch((error) => show(/* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Notice, { title: t("failed"), text: messageOf(error) })));
    return { host, call, t, show, run, toast: setToast, setFolded };
  }, [host, call, t, setFolded]);
  const rows = (0, import_react15.useMemo)(() => {
    const archived = new Set(workspaces.archivedSessionIds);
    const listed = sessions.filter(({ id }) => archived.has(id) === view.archive);
    const nodes = view.archive ? archivedNodes(listed) : toNodes(group(lineage.value, tasks.value?.tasks ?? [], workspaces.items, listed));
    return flatten(query ? search(nodes, query, snippets) : nodes, folds, (key) => query !== "" || unshortened.includes(key));
  }, [lineage.value, tasks.value, workspaces, sessions, view.archive, query, snippets, folds, unshortened]);
  const problem = lineage.problem ?? tasks.problem ?? tasks.value?.problems[0];
  const ready = Boolean(lineage.value ?? lineage.problem);
  const emptyText = query ? "empty.search" : view.archive ? "empty.archive" : "empty.tree";
  return /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)(AppContext.Provider, { value: app, children: [
    /* @__PURE__ */ (0, import_jsx_runtime21.jsxs)("div", { className: slot.wide ? "dwt" : "dwt dwt-rail", children: [
      /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Header, { wide: slot.wide, view, onView: setView, expand: slot.expandSidebar }),
      slot.wide && problem && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("p", { className: "dwt-problem", role: "alert", children: problem }),
      slot.wide && ready && rows.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)("p", { className: "dwt-empty", children: t(emptyText) }),
      ready && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(Tree, { rows, wide: slot.wide, sessions, forks: lineage.value?.forks, snippets, showAll: (key) => setUnshortened([...unshortened, key]) })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_react15.Fragment, { children: dialog.element }, dialog.count),
    toast && /* @__PURE__ */ (0, import_jsx_runtime21.jsx)(import_dsh_client_ui_primitives11.Toast, { text: toast, onDone: endToast }, toast)
  ] });
}

// sidebar/dialogs/dialogs.css
var dialogs_default = "[role='dialog'].dwt-dialog-medium { width: min(480px, 100%); }\n[role='dialog'].dwt-dialog-large { width: min(960px, 100%); }\n.dwt-dialog h2 { min-width: 0; overflow-wrap: anywhere; }\n.dwt-dialog .dwt-danger { color: var(--dsw-alias-state-error-primary); }\n.dwt-problem { max-height: 30vh; margin: 12px 0 0; overflow: auto; font-size: 13px; line-height: 20px; white-space: pre-wrap; overflow-wrap: anywhere; color: var(--dsw-alias-state-error-primary); }\n\n.dwt-form { display: flex; flex-direction: column; gap: 14px; font-size: 14px; line-height: 22px; color: var(--dsw-alias-label-primary); }\nform.dwt-form { max-height: calc(100vh - 280px); margin: -12px -4px -4px; padding: 4px; overflow: auto; }\n.dwt-form > * { flex: none; }\n.dwt-form p { margin: 0; overflow-wrap: anywhere; }\n.dwt-form :is(code, .dwt-list, .dwt-patch) { margin: 0; padding: 8px 10px; border-radius: 8px; font: 12px/18px var(--ds-font-family-code, monospace); overflow-wrap: anywhere; background: var(--dsw-alias-markdown-code-block); }\n.dwt-form code { user-select: all; }\n.dwt-list { max-height: 140px; overflow: auto; list-style: none; }\n.dwt-form summary { width: max-content; color: var(--dsw-alias-label-secondary); cursor: pointer; }\n.dwt-form details > .dwt-form { margin-top: 12px; }\n\n.dwt-field { display: flex; flex-direction: column; gap: 6px; min-width: 0; }\n.dwt-field > span:first-child { font-size: 12px; line-height: 18px; color: var(--dsw-alias-label-secondary); }\n.dwt-field :is(select, textarea) { box-sizing: border-box; width: 100%; min-height: 34px; padding: 5px 8px; border: 1px solid var(--dsw-alias-border-l2); border-radius: 8px; font: inherit; color: inherit; background: var(--dsw-alias-bg-layer-1); outline: none; }\n.dwt-field textarea { resize: vertical; }\n.dwt-field :is(select, textarea):focus { border-color: var(--dsw-alias-brand-primary); }\n.dwt-inline { display: flex; align-items: flex-end; gap: 8px; }\n.dwt-inline > :first-child { flex: 1; }\n.dwt-inline > button { flex: none; margin-bottom: 3px; }\n.dwt-check { display: flex; align-items: center; gap: 8px; overflow-wrap: anywhere; cursor: pointer; }\n.dwt-check input { margin: 0; accent-color: var(--dsw-alias-brand-primary); }\n\n.dwt-choices { display: flex; gap: 6px; }\n.dwt-choices label { position: relative; display: grid; place-items: center; height: 30px; border: 1px solid transparent; border-radius: 8px; }\n.dwt-choices input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }\n.dwt-choices label:hover { background: var(--dsw-alias-interactive-bg-hover); }\n.dwt-choices label:has(:checked) { border-color: var(--dsw-alias-border-l3); color: inherit; background: var(--dsw-alias-interactive-bg-hover); }\n.dwt-choices label:has(:focus-visible) { outline: 2px solid var(--dsw-alias-state-business-primary); }\n.dwt-segment { flex: 1; color: var(--dsw-alias-label-secondary); }\n.dwt-swatch { width: 30px; }\n.dwt-dot { width: 14px; height: 14px; border-radius: 50%; background: currentColor; }\n\n.dwt-folders { display: flex; flex-direction: column; gap: 6px; }\n.dwt-crumbs { display: flex; flex-wrap: wrap; align-items: center; font-size: 12px; color: var(--dsw-alias-label-secondary); }\n.dwt-crumbs button + button::before { content: '›' / ''; margin-right: 8px; color: var(--dsw-alias-label-tertiary); }\n.dwt-folder-list { height: 170px; padding: 4px; overflow: auto; border: 1px solid var(--dsw-alias-border-l2); border-radius: 8px; outline: none; }\n:is(.dwt-crumbs, .dwt-folder-list) button { padding: 3px 4px; border: 0; border-radius: 6px; font: inherit; color: inherit; background: none; cursor: pointer; }\n:is(.dwt-crumbs, .dwt-folder-list) button:hover { background: var(--dsw-alias-interactive-bg-hover); }\n.dwt-folder-list .dwt-empty { margin: 4px; }\n.dwt-folder-list button { display: flex; align-items: center; gap: 8px; width: 100%; }\n\n.dwt-patch { max-height: calc(100vh - 340px); overflow: auto; }\n.dwt-file { min-width: max-content; white-space: pre; }\n.dwt-file + .dwt-file { margin-top: 12px; }\n.dwt-file :is([data-line='header'], [data-line='hunk']) { color: var(--dsw-alias-label-tertiary); }\n.dwt-file > :first-child { font-weight: 600; color: var(--dsw-alias-label-primary); }\n.dwt-file [data-line='added'] { background: color-mix(in srgb, var(--dsw-alias-state-success-primary) 16%, transparent); }\n.dwt-file [data-line='removed'] { background: color-mix(in srgb, var(--dsw-alias-state-error-primary) 14%, transparent); }\n";

// sidebar/tree/tree.css
var tree_default = ".dwt { flex: 1; min-height: 0; min-width: 0; display: flex; flex-direction: column; color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 20px; }\n.dwt-header { flex: none; display: flex; align-items: center; gap: 2px; height: 36px; margin: 2px 8px 4px 4px; }\n.dwt-heading { flex: 1; color: var(--dsw-alias-label-tertiary); }\n.dwt .dwt-search { flex: none; width: auto; margin: 0 12px 6px 0; }\n:is(.dwt, .dwt-form) input[placeholder]::placeholder { color: var(--dsw-alias-label-caption); }\n.dwt-empty { margin: 8px 12px 8px 4px; font-size: 13px; color: var(--dsw-alias-label-tertiary); }\n.dwt > .dwt-problem { margin: 0 12px 6px 4px; }\n\n.dwt-icon-button { flex: none; display: inline-grid; place-items: center; width: 28px; height: 28px; padding: 0; border: 0; border-radius: 50%; background: none; color: var(--dsw-alias-label-secondary); cursor: pointer; }\n.dwt-icon-button:is(:hover, [aria-pressed='true']) { background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-primary); }\n.dwt :is(.dwt-row, .dwt-icon-button):focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -2px; }\n\n.dwt-scroller { flex: 1; min-height: 0; margin-right: 2px; overflow: hidden auto; scrollbar-gutter: stable; }\n.dwt-tree { position: relative; margin-right: 2px; }\n.dwt-row { position: absolute; inset-inline: 0; box-sizing: border-box; display: flex; gap: 6px; padding: 6px 8px; border-radius: 8px; cursor: pointer; user-select: none; }\n.dwt-row[aria-level='2'] { padding-left: 18px; }\n.dwt-row[aria-level='3'] { padding-left: 28px; }\n.dwt-row:has(.dwt-below) { padding-block: 4px; }\n.dwt-row:is(:hover, [aria-selected='true']) { background: var(--dsw-alias-interactive-bg-hover); }\n.dwt-row[data-kind='project'] .dwt-label { font-weight: 500; }\n.dwt-row[data-kind='more'] { font-size: 12px; color: var(--dsw-alias-label-tertiary); }\n.dwt-row[data-kind='archived'] { cursor: default; }\n\n.dwt-glyph { flex: none; display: grid; place-items: center; width: 16px; height: 20px; color: var(--dsw-alias-label-tertiary); }\n.dwt-chevron, .dwt-row[aria-expanded]:is(:hover, :focus-visible) > .dwt-glyph { display: none; }\n.dwt-row[aria-expanded]:is(:hover, :focus-visible) > .dwt-chevron { display: grid; }\n.dwt-row[aria-expanded='true'] .dwt-chevron { rotate: 90deg; }\n\n.dwt-text { flex: 1; min-width: 0; }\n.dwt-line { display: flex; align-items: center; gap: 6px; height: 20px; }\n.dwt-label, .dwt-aside, .dwt-tail { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.dwt-aside { flex: 1 1 0; max-width: max-content; font-size: 12px; color: var(--dsw-alias-label-tertiary); }\n.dwt-line > .dwt-aside { min-width: min(48px, 20%); }\n.dwt-hint, .dwt-mark, .dwt-task, .dwt-tinted { flex: none; display: inline-flex; }\n.dwt-hint { color: var(--dsw-alias-label-tertiary); }\n.dwt-trailing { flex: none; display: flex; margin-left: auto; font-size: 12px; color: var(--dsw-alias-label-tertiary); }\n.dwt-trailing:empty { margin-right: -6px; }\n.dwt-below { display: flex; align-items: center; gap: 4px; height: 18px; overflow: hidden; font-size: 12px; line-height: 18px; color: var(--dsw-alias-label-tertiary); }\n/* Right to left, so that the ellipsis takes the start of the message and leaves its end. */\n.dwt-tail { direction: rtl; }\n\n.dwt-actions { flex: none; display: none; gap: 2px; margin: 0 -4px 0 auto; }\n.dwt-actions .dwt-icon-button { width: 22px; height: 22px; border-radius: 6px; }\n.dwt-row:is(:hover, :focus-visible, :has(:focus-visible)) .dwt-actions:not(:empty) { display: flex; }\n.dwt-row:is(:hover, :focus-visible, :has(:focus-visible)) .dwt-trailing:has(+ :not(:empty)) { display: none; }\n/* A row's tooltip would cover its buttons' own, and would open on every click. */\n.dwt-row:has(.dwt-icon-button:is(:hover, :focus-visible)) + [role='tooltip'],\n.dwt-row:not(:hover, :focus-visible) + [role='tooltip'],\n.dwt-icon-button:not(:hover, :focus-visible) + [role='tooltip'] { display: none; }\n@media (hover: none) {\n  .dwt-actions { display: flex; }\n}\n\n.dwt-tag { flex: none; padding: 0 5px; border-radius: 5px; font-size: 11px; line-height: 16px; color: color-mix(in srgb, var(--dwt-tone) 70%, var(--dsw-alias-label-primary)); background: color-mix(in srgb, var(--dwt-tone) 14%, transparent); }\n.dwt-tag, .dwt-task { --dwt-tone: var(--dsw-alias-label-tertiary); }\n.dwt-task, .dwt-mark { color: var(--dwt-tone); }\n.dwt :is([data-mark='conflicted'], [data-mark='failed'], [data-mark='orphaned']) { --dwt-tone: var(--dsw-alias-state-error-primary); }\n.dwt [data-mark='overlap'] { --dwt-tone: var(--dsw-alias-state-warn-label); }\n.dwt :is([data-mark='queued'], [data-mark='applying'], [data-mark='busy']) { --dwt-tone: var(--dsw-alias-state-business-primary); }\n.dwt :is([data-mark='merged'], [data-mark='unseen']) { --dwt-tone: var(--dsw-alias-state-success-primary); }\n\n.dwt-tinted { color: var(--dsw-alias-label-tertiary); }\n.dwt-tinted[data-color='blue'] { color: var(--dsw-alias-state-business-primary); }\n.dwt-tinted[data-color='green'] { color: var(--dsw-alias-state-success-primary); }\n.dwt-tinted[data-color='amber'] { color: var(--dsw-alias-state-warn-primary); }\n.dwt-tinted[data-color='red'] { color: var(--dsw-alias-state-error-primary); }\n/* The theme has no purple or teal; these two read on both of its backgrounds. */\n.dwt-tinted[data-color='purple'] { color: #9d6bf2; }\n.dwt-tinted[data-color='teal'] { color: #14a8a8; }\n\n.dwt-rail .dwt-header { flex-direction: column; height: auto; margin: 0 0 6px; padding-bottom: 6px; border-bottom: 1px solid var(--dsw-alias-border-l2); }\n.dwt-rail .dwt-icon-button { width: 36px; height: 36px; color: var(--dsw-alias-label-primary); }\n.dwt-rail .dwt-scroller { margin: 0; scrollbar-width: none; scrollbar-gutter: auto; }\n.dwt-rail .dwt-tree { margin: 0; }\n.dwt-rail .dwt-row[aria-level] { align-items: center; justify-content: center; padding: 0; }\n.dwt-initial { width: 20px; border-radius: 50%; font-size: 11px; text-align: center; color: var(--dsw-alias-label-secondary); background: var(--dsw-alias-interactive-bg-hover); }\n.dwt-corner { position: absolute; top: 2px; right: 2px; display: flex; }\n";

// sidebar/index.tsx
var import_jsx_runtime22 = require("react/jsx-runtime");
var SLOT = "sidebar.workspaces";
var NAMESPACE = "dsh-worktrees";
var inject = ["slots", "sessions", "workspaces", "locale", "connection"];
function apply(ctx) {
  const host = new Host(ctx);
  const call = callThrough(host);
  const lineage = new Resource(() => call("lineage"));
  const tasks = new Resource(() => loadTasks(call));
  const refresh = () => void Promise.all([lineage.refresh(), tasks.refresh()]);
  const services = { host, call, lineage, tasks, refresh };
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }));
  ctx.effect(() => {
    const style = Object.assign(document.createElement("style"), { textContent: tree_default + dialogs_default });
    document.head.append(style);
    return () => style.remove();
  });
  const takeSlot = () => ctx.slots.register({ name: SLOT, priority: -1, locale: NAMESPACE }, (slot) => /* @__PURE__ */ (0, import_jsx_runtime22.jsx)(Sidebar, { slot, services }));
  ctx.effect(() => {
    const stop = new AbortController();
    let leaveSlot;
    void followChanges(call, stop.signal, (wanted) => {
      if (wanted && leaveSlot) refresh();
      else if (wanted) leaveSlot = ctx.slots.inject(SLOT, takeSlot);
      else {
        leaveSlot?.();
        leaveSlot = void 0;
      }
    });
    return () => stop.abort();
  });
}
return module.exports;
} });

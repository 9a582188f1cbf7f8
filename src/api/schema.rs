//! What the plugin must know before a daemon runs: the tools' schemas and its own defaults.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::*;

pub fn manifest() -> Value {
    json!({
        "$comment": "Generated from src/api. Refresh with: UPDATE_SCHEMA=1 cargo test --lib schema",
        "protocol": PROTOCOL,
        "register": {
            "create": true, "list": true, "status": true, "merge": true, "queue": true, "cleanup": true,
            "subagent": true, "projectFork": true, "sessionList": true, "sessionRead": true,
            "sessionFork": true, "add": false, "remove": false,
        },
        "sidebar": true,
        "tools": [
            tool::<CreateParams>("worktree_create", "create"),
            tool::<ListParams>("worktree_list", "list"),
            tool::<StatusParams>("worktree_status", "status"),
            tool::<MergeParams>("worktree_merge", "merge"),
            tool::<QueueParams>("worktree_queue", "queue"),
            tool::<CleanupParams>("worktree_cleanup", "cleanup"),
        ],
        "project_tools": [
            tool::<projects::ProjectForkParams>("project_fork", "projectFork"),
            tool::<projects::AddParams>("worktree_add", "add"),
            tool::<projects::RemoveParams>("worktree_remove", "remove"),
            tool::<projects::SessionListParams>("session_list", "sessionList"),
            tool::<projects::SessionReadParams>("session_read", "sessionRead"),
            tool::<projects::SessionForkParams>("session_fork", "sessionFork"),
        ],
    })
}

fn tool<P: JsonSchema>(name: &str, switch: &str) -> Value {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut parameters = settings.into_generator().into_root_schema_for::<P>();
    parameters.remove("title");
    let description = parameters.remove("description");
    json!({ "name": name, "switch": switch, "description": description, "parameters": parameters })
}

/// Models do best with one plain type for each argument and no noise.
fn simplify(schema: &mut Schema) {
    schema.remove("default");
    schema.remove("format");
    if let Some(kind) = schema.get_mut("type")
        && let Some(first) = kind.get(0)
    {
        *kind = first.clone();
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

#[test]
fn the_committed_schema_is_fresh() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin-shim/schema.generated.json");
    let fresh = format!("{:#}\n", manifest());
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(path, &fresh).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), fresh, "run again with UPDATE_SCHEMA=1");
}

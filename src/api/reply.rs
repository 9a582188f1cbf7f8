//! The wire form of a result: bounded lists and the text for a model.

use serde::Serialize;
use serde_json::Value;

use super::text::Text;

pub const LIST_LIMIT: usize = 200;
const ROW_LIMIT: usize = 1000;
/// The list items of one result together, so that lists within lists stay bounded too.
const ITEM_BUDGET: usize = 20_000;
const ROW_LISTS: [&str; 5] = ["worktrees", "others", "jobs", "entries", "removed"];

pub fn reply(result: &(impl Serialize + Text)) -> Value {
    let mut value = serde_json::json!(result);
    cap_lists(&mut value);
    value["text"] = result.text().into();
    value
}

/// Cuts every list to its limit and puts its true length beside it, as `<name>_total`.
pub fn cap_lists(value: &mut Value) {
    cap(value, &mut { ITEM_BUDGET });
}

fn cap(value: &mut Value, budget: &mut usize) {
    let Value::Object(fields) = value else { return };
    let mut totals = Vec::new();
    for (name, field) in fields.iter_mut() {
        let Value::Array(items) = field else {
            cap(field, budget);
            continue;
        };
        totals.push((format!("{name}_total"), items.len()));
        let is_rows = ROW_LISTS.contains(&name.as_str());
        items.truncate(if is_rows { ROW_LIMIT } else { LIST_LIMIT.min(*budget) });
        *budget = budget.saturating_sub(items.len());
        items.iter_mut().for_each(|item| cap(item, budget));
    }
    for (name, total) in totals {
        fields.entry(name).or_insert(total.into());
    }
}

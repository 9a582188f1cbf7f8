//! The forecast names the conflicts that the real merge then has, and changes nothing.

use std::collections::BTreeSet;
use std::fmt::Debug;

use serde_json::{Value, json};

use crate::health::set;
use crate::history::{Turn, play};
use crate::run::Run;
use crate::snapshot::{CheckoutSnapshot, files_under};
use crate::support::{strings, text};

#[test]
fn the_forecast_is_the_real_merges_verdict_and_changes_nothing() {
    let run = Run::new(12);
    play(&run, |turn| {
        let before = everything(turn);
        let status = turn.daemon.status(turn.task);
        assert_eq!(everything(turn), before, "the forecast changed something");

        let result = turn.merge();
        // Where git itself fails there is no verdict to foresee.
        if result["state"] != "failed" {
            let real = result.get("conflict_files").cloned().unwrap_or(json!([]));
            assert_eq!(paths(&status["forecast"]["conflicts"]), paths(&real), "{status:#}\n{result:#}");
            assert_eq!(paths(&real).is_empty(), result["state"] != "conflicted", "{result:#}");
        }
        let work = if status["dirty"] == true { "uncommitted" } else { "committed" };
        run.saw(format!("{work} work: {}", text(&result["state"])));
        result
    });
    for work in ["committed", "uncommitted"] {
        run.assert_saw([format!("{work} work: succeeded"), format!("{work} work: conflicted")]);
    }
}

/// git moves a file that is in a folder's way to `<name>~<side>`, and names the side as it was told to.
fn paths(list: &Value) -> BTreeSet<&str> {
    set(strings(list).into_iter().map(|path| path.split_once('~').map_or(path, |(name, _)| name)))
}

/// The task's index is compared by its entries, as the daemon may refresh its timestamps at any moment.
fn everything(turn: &Turn) -> impl PartialEq + Debug + use<> {
    let checkouts = [CheckoutSnapshot::of(turn.task), CheckoutSnapshot::exact(turn.repo)];
    (checkouts, turn.repo.git(&["for-each-ref"]), files_under(&turn.repo.join(".git/objects")))
}

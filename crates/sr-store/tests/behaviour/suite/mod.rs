//! What every store must do. It runs on SQLite here, and on PostgreSQL in `xtask interop`.

mod approvals;
mod records;

use anyhow::{Result, ensure};
use sr_ports::stores::{ApprovalStore, RecordStore};

/// Texts that SQL, JSON or a pattern might read as something else. No two may be confused.
fn odd_texts() -> Vec<String> {
    let short =
        ["a", "a\0", "a\0b", "a\\u0000", "a\tb", "A", "a%", "a_", "'; --", "\"", "7", "장미🌹"];
    // It does not compress, so it is too long for an entry of an index.
    let long: String =
        (0..4000_u32).filter_map(|n| char::from_u32(0x4e00 + n * n % 20_011)).collect();
    short.into_iter().map(String::from).chain([format!("{long}1"), format!("{long}2")]).collect()
}

pub(crate) trait Store: RecordStore + ApprovalStore {}

impl<S: RecordStore + ApprovalStore> Store for S {}

/// `fresh` gives two handles to a new, empty store that keeps thirty days, as two replicas have.
pub(crate) async fn run<S: Store>(
    fresh: impl Fn() -> Result<[S; 2]>,
    mut report: impl FnMut(&str, Result<()>),
) -> Result<()> {
    macro_rules! cases {
        ($($module:ident::$case:ident),* $(,)?) => {$(
            let [one, other] = fresh()?;
            report(&stringify!($case).replace('_', " "), $module::$case(&one, &other).await);
        )*};
    }
    cases![
        records::every_set_of_filters_pages_through_exactly_its_records,
        records::runs_are_summarised_filtered_and_found_by_prefix,
        records::odd_text_in_records_stays_itself,
        records::old_records_are_deleted,
        approvals::a_call_is_parked_answered_and_spent_once_among_racers,
        approvals::a_refusal_stands_and_keeps_its_name_and_comment,
        approvals::expired_calls_and_prompts_are_not_listed,
        approvals::one_subject_cannot_fill_the_store,
        approvals::odd_text_in_calls_stays_itself,
    ];
    Ok(())
}

#[track_caller]
fn equal<T: PartialEq + std::fmt::Debug>(actual: T, expected: T) -> Result<()> {
    let place = std::panic::Location::caller();
    ensure!(actual == expected, "{place}: expected {expected:?}, got {actual:?}");
    Ok(())
}

use sr_model::names::{enter, same, sets, steps};

#[test]
fn every_spelling_of_a_name_is_that_name() {
    let spellings = [
        "Task_ID",
        "taskId",
        "task-id",
        "task.id",
        "task id",
        " task_id ",
        "task_id[]",
        "task_id\0x",
        "ta\u{17f}\u{212a}_id",
        "task_\u{131}d",
        "TASK_\u{130}D",
        "\u{ff54}ask_id",
        "%74ask_id",
    ];
    for spelling in spellings {
        assert!(same(spelling, "task_id") && same("task_id", spelling), "{spelling:?}");
    }
    for other in ["task", "task_ids", "_task_id", "task_id_", "t\u{e1}sk_id", ""] {
        assert!(!same(other, "task_id") && !sets(other, "task_id"), "{other:?}");
    }
}

#[test]
fn a_key_sets_the_name_that_it_is_a_member_of() {
    for key in ["api_key[0]", "[api_key]", "api[key", "api_key.x", "API.KEY[a][b]", "api_key]"] {
        assert!(sets(key, "api_key"), "{key}");
    }
    assert!(sets(".method", "_method") && !sets("method", "_method"));
    assert!(!sets("filter[api_key]", "api_key") && !sets("a[b]", ""));
}

#[test]
fn a_key_enters_as_many_steps_as_it_spells() {
    let path = steps("lines[].unit_price");
    let left = |key| enter(&path, key).map(<[String]>::len);
    assert_eq!(["Lines", "lines[3]", "lines[3][unitPrice]"].map(left), [1, 1, 0].map(Some));
    assert_eq!(["line", "lines[sku]", "[0]", "unit_price"].map(left), [None; 4]);
}

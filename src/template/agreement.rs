//! Holds a machine that reuses earlier runs to the output of one that does not.

use std::rc::Rc;

use super::{Budget, Data, Machine, Map, Mode, Script, Value};

/// The script gets the maps `.a` and `.b`, whose keys `x` and `y` change between runs.
pub fn assert_reuse_changes_nothing(script: &Rc<Script>, mode: Mode) {
    let [plain, reusing] = [false, true].map(|is_reusing| outputs(script, mode, is_reusing));
    assert_eq!(plain, reusing, "{}", script.source.text);
}

fn outputs(script: &Rc<Script>, mode: Mode, is_reusing: bool) -> Vec<Option<String>> {
    let (a, b) = (Map::from_iter([("x", "1".into())]), Map::default());
    let data = Value::from(Map::from_iter([("a", a.clone().into()), ("b", b.clone().into())]));
    let (list, map) = (Value::from(vec![Data::Int(1).into(), "2".into()]), Map::from_iter([("x", true.into())]));
    let changes =
        [(&a, "x", None), (&a, "y", Some(list)), (&b, "x", Some("3".into())), (&b, "y", Some(Value::from(map)))];
    let mut machine = Machine::new(mode, Budget::new(None));
    machine.add("top", script);
    if is_reusing {
        machine.start_reusing();
    }
    // Each bit makes one of the changes.
    let run = |chosen: u8| {
        for (_, (map, key, value)) in changes.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1) {
            machine.put(map, (*key).into(), value.clone());
        }
        machine.excuses.truncate(0);
        let output = machine.run(script, &data);
        machine.undo_to(0);
        output.ok().map(|output| format!("{output:?} {}", machine.excuses.all().len()))
    };
    [0, 1, 2, 0, 4, 8, 6, 2, 15, 12, 1, 0].into_iter().map(run).collect()
}

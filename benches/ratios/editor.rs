//! How long the language server takes to answer a keystroke.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
    process::{ChildStdin, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

const KEYSTROKES: usize = 51;

/// The median time from a change of `file`, which is absolute or below `root`, to its diagnostics.
pub fn keystroke(kubevet: &Path, root: &Path, file: &Path) -> io::Result<Duration> {
    let file = root.join(file).canonicalize()?;
    let text = fs::read_to_string(&file)? + "\n# ";
    let path = file.to_string_lossy();
    let escape = |byte: u8| if byte == b'/' { "/".to_owned() } else { format!("%{byte:02X}") };
    let uri = format!("file://{}", path.bytes().map(escape).collect::<String>());

    let mut server =
        Command::new(kubevet).arg("lsp").current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let pipes = server.stdin.take().zip(server.stdout.take());
    let (mut input, output) = pipes.ok_or_else(|| io::Error::other("the server has no pipes"))?;
    let mut output = BufReader::new(output);
    send(&mut input, json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}))?;
    send(&mut input, json!({"method": "initialized", "params": {}}))?;
    let document = json!({"uri": uri, "languageId": "yaml", "version": 0, "text": text});
    send(&mut input, json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}))?;
    await_diagnostics(&mut output, 0)?;

    let end = json!({"line": text.lines().count() - 1, "character": 2});
    let mut times = Vec::new();
    for version in 1..=KEYSTROKES {
        let change = json!({"range": {"start": end, "end": end}, "text": "x"});
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]});
        let started = Instant::now();
        send(&mut input, json!({"method": "textDocument/didChange", "params": params}))?;
        await_diagnostics(&mut output, version)?;
        times.push(started.elapsed());
    }
    drop(input);
    server.wait()?;
    times.sort();
    Ok(times[KEYSTROKES / 2])
}

fn send(input: &mut ChildStdin, mut message: Value) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

fn await_diagnostics(output: &mut BufReader<ChildStdout>, version: usize) -> io::Result<()> {
    loop {
        let mut header = String::new();
        output.read_line(&mut header)?;
        output.read_line(&mut header)?;
        let length = header.trim().strip_prefix("Content-Length: ").and_then(|number| number.parse().ok());
        let mut body = vec![0; length.ok_or_else(|| io::Error::other("the server stopped"))?];
        output.read_exact(&mut body)?;
        let message: Value = serde_json::from_slice(&body)?;
        if message["method"] == "textDocument/publishDiagnostics" && message["params"]["version"] == version {
            return Ok(());
        }
    }
}

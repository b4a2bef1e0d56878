//! Reads an OpenUI Lang program on standard input, and prints its parse result as JSON.

use std::process::ExitCode;

use impromptu_openui::{Library, Program, lower};

fn main() -> ExitCode {
    match run() {
        Ok(result) => {
            println!("{result:#}");
            ExitCode::SUCCESS
        }
        Err(reason) => {
            eprintln!("{reason}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<serde_json::Value, String> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [path, root] = &args[..] else {
        return Err("Usage: openui SCHEMA ROOT < PROGRAM\nSCHEMA is a library's JSON Schema, ROOT its root component.".into());
    };
    let schema = std::fs::read_to_string(path).map_err(|error| format!("Cannot read {path}: {error}"))?;
    let schema = serde_json::from_str(&schema).map_err(|error| format!("{path} is not JSON: {error}"))?;
    let library = Library::from_schema(&schema, root).map_err(|reason| format!("{path}: {reason}"))?;
    let text = std::io::read_to_string(std::io::stdin())
        .map_err(|error| format!("Cannot read the program: {error}"))?;
    lower(&Program::parse(&text), &library).to_json()
}

//! A program that reads DIMACS, as a back end.
//!
//! An answer counts only if the output is well formed, the exit code agrees with it, and a model
//! satisfies every clause. Standard input is a file too and not a pipe, so a program that stops
//! reading can neither block the host nor send it `SIGPIPE`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::{NamedTempFile, TempPath};

use super::formula::{Cnf, Query};
use super::process::Process;
use super::reply::{self, Assignment, Fault, Reply};
use super::{Answer, Backend, Failure, Interrupt, Limits, Literal};

const SAT_EXIT_CODE: i32 = 10;
const UNSAT_EXIT_CODE: i32 = 20;
/// The names under which MiniSat and its descendants are installed. They print no model.
const RESULT_FILE_PROGRAMS: [&str; 7] =
    ["minisat", "minisat2", "minisat_core", "minisat_static", "glucose", "glucose-simp", "glucose_static"];

/// A back end that starts a program for each call, and gives it all clauses so far.
///
/// The program prints `s` and `v` lines as in the SAT competitions, or writes a
/// [result file](Self::result_file) as MiniSat does. It exits with 10 (satisfiable),
/// 20 (unsatisfiable) or 0. Anything else is a [`Failure`]. No shell is involved, and the program
/// is gone when [`solve`](Backend::solve) returns. It cannot keep a conflict budget.
///
/// ```
/// use relfind::{Solver, sat::External};
///
/// let solver = Solver::new().backend(|| External::new("cadical").args(["--sat"]));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct External {
    program: OsString,
    args: Vec<OsString>,
    /// What precedes the path in the last argument, if the formula is passed by name.
    file_prefix: Option<OsString>,
    has_result_file: bool,
    cnf: Cnf,
    model: Assignment,
}

/// The temporary files that a program was given by name.
#[derive(Default)]
struct Files {
    _formula: Option<TempPath>,
    result: Option<TempPath>,
}

impl External {
    /// Runs `program`, a path or a name to look up in `PATH`, with the formula on its standard input.
    ///
    /// MiniSat and its descendants are known by their usual file names, and get a [result file](Self::result_file).
    pub fn new(program: impl Into<OsString>) -> Self {
        let (program, (cnf, model)) = (program.into(), Default::default());
        let name = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
        let has_result_file = RESULT_FILE_PROGRAMS.contains(&name.trim_end_matches(".exe"));
        Self { program, args: Vec::new(), file_prefix: None, has_result_file, cnf, model }
    }

    /// Adds arguments, which reach the program exactly as given.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Passes the formula as a temporary file instead. An added argument is then `prefix` followed
    /// by the file's path: use `""` for the path alone, or an option such as `"--input="`.
    pub fn file_argument(self, prefix: impl Into<OsString>) -> Self {
        Self { file_prefix: Some(prefix.into()), ..self }
    }

    /// Passes two paths as the last arguments: the formula's, and one where the program writes its
    /// answer in MiniSat's form. What the program prints is then ignored.
    pub fn result_file(self) -> Self {
        Self { has_result_file: true, ..self }
    }

    /// The command for `query`, and the named files that must outlive it.
    fn prepare(&self, query: Query, interrupt: &Interrupt) -> io::Result<(Command, Files)> {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        if self.file_prefix.is_none() && !self.has_result_file {
            let mut file = tempfile::tempfile()?;
            write(query, &file, interrupt)?;
            file.rewind()?;
            command.stdin(file);
            return Ok((command, Files::default()));
        }
        let named = |suffix| tempfile::Builder::new().prefix("relfind-").suffix(suffix).tempfile();
        let (file, path) = named(".cnf")?.into_parts();
        write(query, &file, interrupt)?;
        let result = self.has_result_file.then(|| named(".out")).transpose()?.map(NamedTempFile::into_temp_path);
        let mut argument = self.file_prefix.clone().unwrap_or_default();
        argument.push(&path);
        command.arg(argument).args(&result).stdin(Stdio::null());
        Ok((command, Files { _formula: Some(path), result }))
    }

    /// A checked reply, which is unknown only if `interrupt` fired.
    fn ask(&self, query: Query, interrupt: &Interrupt) -> Result<Reply, String> {
        let (command, files) = match self.prepare(query, interrupt) {
            _ if interrupt.check().is_err() => return Ok(Reply::Unknown),
            prepared => prepared.map_err(|error| format!("cannot write the formula to a temporary file: {error}"))?,
        };
        let (variables, has_result_file) = (query.variables(), self.has_result_file);
        let read = move |mut output| {
            if has_result_file {
                Ok(io::copy(&mut output, &mut io::sink()).map(|_| Reply::Unknown)?)
            } else {
                reply::read(output, variables)
            }
        };
        let mut process = Process::start(command, read).map_err(|error| format!("cannot be started: {error}"))?;
        await_reply(&mut process, files.result.as_deref(), query, interrupt).map_err(|problem| {
            match process.last_words() {
                words if words.is_empty() => problem.to_string(),
                words => format!("{problem}; its standard error ends with {words:?}"),
            }
        })
    }
}

fn await_reply(
    process: &mut Process<Result<Reply, Fault>>,
    result_file: Option<&Path>,
    query: Query,
    interrupt: &Interrupt,
) -> Result<Reply, Failure> {
    let reply = match process.output(interrupt)? {
        None => return Ok(Reply::Unknown),
        // After a bad line the program may well run on. At the end of the output, a crash explains more.
        Some(Err(fault @ (Fault::Line { .. } | Fault::Unreadable(_)))) => return Err(fault.into()),
        Some(reply) => reply,
    };
    let Some(exit) = process.exit(interrupt)? else { return Ok(Reply::Unknown) };
    let Some(code @ (0 | SAT_EXIT_CODE | UNSAT_EXIT_CODE)) = exit.code() else {
        return Err(format!("ended with {exit}").into());
    };
    let reply = match result_file {
        Some(path) => {
            reply::read(File::open(path)?, query.variables()).map_err(|fault| format!("in its result file, {fault}"))?
        }
        None => reply?,
    };
    match (reply, code) {
        (Reply::Sat(model), 0 | SAT_EXIT_CODE) => {
            query.check_model(|literal| model.holds(literal))?;
            Ok(Reply::Sat(model))
        }
        (Reply::Unsat, 0 | UNSAT_EXIT_CODE) => Ok(Reply::Unsat),
        (Reply::Unknown, _) => Err("gave up without an answer".into()),
        _ => Err(format!("the exit code {code} contradicts the status line").into()),
    }
}

fn write(query: Query, file: &File, interrupt: &Interrupt) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, Interruptible { file, interrupt });
    query.write_header(&mut out)?;
    query.write_clauses(&mut out)?;
    out.flush()
}

/// A file that refuses writes once the call should stop.
struct Interruptible<'a> {
    file: &'a File,
    interrupt: &'a Interrupt,
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.interrupt.reason().map_or_else(|| self.file.write(bytes), |reason| Err(io::Error::other(reason)))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Backend for External {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.cnf.add(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> Result<Answer, Failure> {
        let reply = self.ask(self.cnf.assuming(assumptions), &limits.interrupt);
        Ok(match reply.map_err(|problem| format!("`{}`: {problem}", self.program.display()))? {
            Reply::Sat(model) => {
                self.model = model;
                Answer::Sat
            }
            Reply::Unsat => Answer::Unsat,
            Reply::Unknown => Answer::Unknown,
        })
    }

    fn value(&self, literal: Literal) -> bool {
        self.model.holds(literal)
    }
}

//! Turns rule files into compiled calls.

use std::collections::{BTreeMap, BTreeSet};

use serde_saphyr::Spanned;

use super::file::{self, Entry};
use super::typing::{Binding, Scope, signed_if};
use super::{Call, Condition, Guard, Param, Piece, Rule, Rules, Then, Type, Vocabulary};
use crate::FindingKind;
use crate::expr::{Expr, Form, Mistake};
use crate::text::{Diagnostic, Entries, Position, Source, SpecFiles, Text, suggest};

const MAX_USE_DEPTH: usize = 8;
const MAX_ENTRIES_PER_CALL: usize = 1000;
/// How many calls a note lists.
const MAX_NAMED: usize = 8;
const OUTCOMES: [(&str, Then); 4] = [
    ("success", Then::Success),
    ("proceed", Then::Proceed),
    ("undefined", Then::Undefined(None)),
    ("unmodelled", Then::Unmodelled),
];

impl Rules {
    /// Loads and checks the rules of `api`.
    ///
    /// The mock's Rust code passes each call its arguments, so the calls, their parameters and
    /// their branches must be those of the built-in spec. A call that `files` lacks keeps its
    /// built-in rules, so that a folder from an older release still loads.
    pub fn load(files: &SpecFiles, api: &str) -> Result<Self, Diagnostic> {
        let builtin = Self::compile(&SpecFiles::builtin(), api, None)?;
        let mut rules = Self::compile(files, api, Some(&builtin))?;
        let lacking: Vec<_> = builtin.calls.into_iter().filter(|call| rules.call(&call.name).is_none()).collect();
        rules.inherited = lacking.iter().map(|call| call.name.clone()).collect();
        rules.calls.extend(lacking);
        rules.calls.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(rules)
    }

    /// Says which calls keep their built-in rules, if any do.
    pub fn note(&self) -> Option<String> {
        let which = match &self.inherited[..] {
            [] => return None,
            all if all.len() == self.calls.len() => "any call".into(),
            few if few.len() <= MAX_NAMED => few.join(", "),
            many => format!("{} or {} more", many[..MAX_NAMED - 1].join(", "), many.len() + 1 - MAX_NAMED),
        };
        Some(format!("note: rules/{}/ does not have {which}, so the built-in rules apply", self.vocabulary.api))
    }

    /// An error at each check in `files` that gives none of these calls a rule.
    pub fn unused_checks(&self, files: &SpecFiles) -> Result<Vec<Diagnostic>, Diagnostic> {
        let lines = self.calls.iter().flat_map(|call| &call.rules).flat_map(|rule| &rule.via);
        let used: BTreeSet<&str> = lines.filter_map(|line| line.trim_start().split(['(', ' ']).next()).collect();
        let mut unused = Vec::new();
        for source in files.rules(&self.vocabulary.api) {
            let names = source.parse::<file::File>()?.checks.into_iter().map(|check| check.check);
            let error = |name: Text| source.error(&name, format!("no call uses the check `{}`", name.value));
            unused.extend(names.filter(|name| !used.contains(name.value.as_str())).map(error));
        }
        Ok(unused)
    }

    pub(super) fn compile(files: &SpecFiles, api: &str, builtin: Option<&Self>) -> Result<Self, Diagnostic> {
        let vocabulary = Vocabulary::builtin(api)?;
        let parsed: Vec<(&Source, file::File)> =
            files.rules(api).map(|source| Ok((source, source.parse()?))).collect::<Result<_, Diagnostic>>()?;
        let (mut checks, mut written, mut ids) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (source, file) in &parsed {
            for check in &file.checks {
                define(&mut checks, source, &check.check, check)?;
            }
            for call in &file.calls {
                define(&mut written, source, &call.call, call)?;
            }
            let lists = file.checks.iter().map(|check| &check.rules).chain(file.calls.iter().map(|call| &call.rules));
            for id in lists.flatten().filter_map(|entry| entry.value.id.as_ref()) {
                define(&mut ids, source, id, ())?;
            }
        }
        let loader = Loader { vocabulary: &vocabulary, constants: vocabulary.qualified_constants(), checks };
        // A check that nothing uses must still be right.
        for check in loader.checks.values() {
            let params = loader.params(check.source, &check.value.params)?;
            let mut unused = Expansion { branches: None, rules: Vec::new(), entries: 0 };
            let block = loader.block(check.source, check.value.source.as_deref(), &params);
            loader.expand(&block, &check.value.rules, &mut unused)?;
        }
        let calls =
            written.values().map(|call| loader.call(call.source, call.value, builtin)).collect::<Result<_, _>>()?;
        Ok(Self { vocabulary, calls, inherited: Vec::new() })
    }
}

struct Defined<'a, T> {
    source: &'a Source,
    position: Position,
    value: T,
}

fn define<'a, T>(
    table: &mut BTreeMap<&'a str, Defined<'a, T>>,
    source: &'a Source,
    name: &'a Text,
    value: T,
) -> Result<(), Diagnostic> {
    match table.insert(&name.value, Defined { source, position: source.position(name), value }) {
        Some(first) => Err(source.error(name, format!("`{}` is already defined at {}", name.value, first.position))),
        None => Ok(()),
    }
}

struct Loader<'a> {
    vocabulary: &'a Vocabulary,
    constants: BTreeMap<String, (i64, Type)>,
    checks: BTreeMap<&'a str, Defined<'a, &'a file::Check>>,
}

/// The surroundings of one list of rules.
struct Block<'a> {
    source: &'a Source,
    default_source: Option<&'a str>,
    scope: Scope<'a>,
    via: Vec<String>,
}

/// The rules of one call so far.
struct Expansion<'a> {
    /// `None` while a check is tried by itself, where any branch name goes.
    branches: Option<&'a [String]>,
    rules: Vec<Rule>,
    entries: usize,
}

impl Block<'_> {
    fn place(&self, text: &Text, mistake: Mistake) -> Diagnostic {
        self.source.error_in(text, mistake.at, mistake.message)
    }

    fn condition(&self, when: &Text) -> Result<Condition, Diagnostic> {
        let condition = Expr::parse(&when.value).and_then(|expr| self.scope.expect(&expr, &Type::Bool));
        condition.map_err(|mistake| self.place(when, mistake))
    }

    fn message(&self, says: &Text) -> Result<Vec<Piece>, Diagnostic> {
        let (mut pieces, mut rest) = (Vec::new(), says.value.as_str());
        while let Some((text, after)) = rest.split_once('{') {
            let start = says.value.len() - after.len();
            let placed = |mistake: Mistake| self.place(says, Mistake::new(start + mistake.at, mistake.message));
            let (inside, after) = after.split_once('}').ok_or_else(|| placed(Mistake::new(0, "this has no `}`")))?;
            let expr = Expr::parse(inside).map_err(placed)?;
            let value = match self.scope.lookup(&expr) {
                Some(Binding::List(slot, ty)) => Piece::List(*slot, ty.clone()),
                _ => self.scope.compile(&expr).map(|(value, ty)| Piece::Value(value, ty)).map_err(placed)?,
            };
            pieces.extend([Piece::Text(text.to_owned()), value]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(pieces)
    }
}

impl<'a> Loader<'a> {
    fn params(&self, source: &Source, written: &Entries<Text>) -> Result<Vec<Param>, Diagnostic> {
        let mut params = Vec::<Param>::new();
        for (name, ty) in &written.0 {
            let item = ty.value.strip_suffix(" list");
            let list = item.is_some();
            let ty =
                self.vocabulary.type_named(item.unwrap_or(&ty.value)).map_err(|message| source.error(ty, message))?;
            let slot = params.iter().filter(|param| param.list == list).count();
            params.push(Param { name: name.value.clone(), ty, list, slot });
        }
        Ok(params)
    }

    fn block(&'a self, source: &'a Source, default_source: Option<&'a str>, params: &[Param]) -> Block<'a> {
        let bind = |Param { name, ty, list, slot }: Param| match list {
            true => (name, Binding::List(slot, ty)),
            false => (name, Binding::Scalar(signed_if(&ty, Condition::Scalar(slot)), ty)),
        };
        let names = params.iter().cloned().map(bind).collect();
        let scope = Scope { vocabulary: self.vocabulary, constants: &self.constants, names, in_loop: false };
        Block { source, default_source, scope, via: Vec::new() }
    }

    fn error_code(&self, source: &Source, name: &Text) -> Result<i64, Diagnostic> {
        let errors = &self.vocabulary.errors;
        let hint = || suggest(&name.value, errors.keys().map(String::as_str));
        errors
            .get(&name.value)
            .copied()
            .ok_or_else(|| source.error(name, format!("unknown error `{}`{}", name.value, hint())))
    }

    fn call(
        &'a self,
        source: &'a Source,
        written: &'a file::Call,
        builtin: Option<&Rules>,
    ) -> Result<Call, Diagnostic> {
        let branches: Vec<String> = written.branches.iter().map(|branch| branch.value.clone()).collect();
        let params = self.params(source, &written.params)?;
        let fails = written.fails.as_ref().map(|name| self.error_code(source, name)).transpose()?;
        let mut call =
            Call { name: written.call.value.clone(), part: written.part, params, branches, fails, rules: vec![] };
        if let Some(builtin) = builtin {
            same_signature(&call, builtin).map_err(|message| source.error(&written.call, message))?;
        }
        let mut expansion = Expansion { branches: Some(&call.branches), rules: Vec::new(), entries: 0 };
        self.expand(&self.block(source, written.source.as_deref(), &call.params), &written.rules, &mut expansion)?;
        call.rules = expansion.rules;
        Ok(call)
    }

    fn expand(
        &'a self,
        block: &Block<'a>,
        entries: &[Spanned<Entry>],
        out: &mut Expansion<'_>,
    ) -> Result<(), Diagnostic> {
        for entry in entries {
            out.entries += 1;
            if out.entries > MAX_ENTRIES_PER_CALL {
                return Err(block
                    .source
                    .error(entry, format!("a call has at most {MAX_ENTRIES_PER_CALL} rules and uses")));
            }
            match &entry.value.uses {
                Some(uses) => self.expand_use(block, uses, &entry.value, out)?,
                None => out.rules.push(self.rule(block, entry, out.branches)?),
            }
        }
        Ok(())
    }

    fn expand_use(
        &'a self,
        block: &Block<'a>,
        uses: &Text,
        entry: &Entry,
        out: &mut Expansion<'_>,
    ) -> Result<(), Diagnostic> {
        let refuse = |message: String| Err(block.source.error(uses, message));
        let Entry { id: None, then: None, answer: None, finding: None, says: None, basis: None, source: None, .. } =
            entry
        else {
            return refuse("`use` takes no other key than `when`".into());
        };
        if block.via.len() == MAX_USE_DEPTH {
            return refuse(format!("checks nest deeper than the limit of {MAX_USE_DEPTH}; does one use itself?"));
        }
        let (name, args) = match Expr::parse(&uses.value).map_err(|mistake| block.place(uses, mistake))?.form {
            Form::Call(name, args, named) if named.is_empty() => (name, args),
            Form::Name(name) => (name, Vec::new()),
            _ => return refuse("expected the name of a check and its arguments".into()),
        };
        let Some(check) = self.checks.get(name.as_str()) else {
            return refuse(format!("unknown check `{name}`{}", suggest(&name, self.checks.keys().copied())));
        };
        let params = self.params(check.source, &check.value.params)?;
        if args.len() != params.len() {
            let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            return refuse(format!("expected `{name}({})`", names.join(", ")));
        }
        let mut inner = self.block(check.source, check.value.source.as_deref(), &[]);
        for (param, arg) in params.into_iter().zip(&args) {
            let binding = bind(&block.scope, &param, arg).map_err(|mistake| block.place(uses, mistake))?;
            inner.scope.names.push((param.name, binding));
        }
        inner.via = block.via.clone();
        inner.via.push(entry.when.iter().fold(uses.value.clone(), |line, when| format!("{line} when {}", when.value)));
        let (guard, first) = (entry.when.as_ref().map(|when| block.condition(when)).transpose()?, out.rules.len());
        self.expand(&inner, &check.value.rules, out)?;
        let rules = out.rules.len() - first;
        if let Some((condition, rule)) = guard.zip(out.rules.get_mut(first)) {
            rule.guards.insert(0, Guard { condition, rules });
        }
        Ok(())
    }

    fn rule(&self, block: &Block<'_>, at: &Spanned<Entry>, branches: Option<&[String]>) -> Result<Rule, Diagnostic> {
        let (entry, file) = (&at.value, block.source);
        let missing = |key: &str| file.error(at, format!("this rule has no `{key}`"));
        let id = entry.id.as_ref().ok_or_else(|| missing("id"))?;
        let when = entry.when.as_ref().ok_or_else(|| missing("when"))?;
        let allowed = entry.then.as_ref().ok_or_else(|| missing("then"))?;
        let outcomes =
            allowed.value.0.iter().map(|name| self.outcome(name, branches).map_err(|m| file.error(allowed, m)));
        let mut then = *outcomes.collect::<Result<Vec<_>, _>>()?.first().ok_or_else(|| missing("then"))?;
        match (&entry.answer, then) {
            (Some(answer), Then::Undefined(_)) => then = Then::Undefined(Some(self.error_code(file, answer)?)),
            (Some(answer), _) => return Err(file.error(answer, "`answer` goes only with `then: undefined`")),
            (None, _) => {}
        }
        let kind = |text: &Text| text.value.parse().map_err(|message: String| file.error(text, message));
        let implied = matches!(then, Then::Undefined(_)).then_some(FindingKind::UndefinedUse);
        let source = entry.source.as_deref().or(block.default_source).filter(|source| !source.trim().is_empty());
        Ok(Rule {
            id: id.value.clone(),
            position: file.position(id),
            when: when.value.clone(),
            via: block.via.clone(),
            guards: Vec::new(),
            condition: block.condition(when)?,
            then,
            allowed: allowed.value.0.clone(),
            finding: entry.finding.as_ref().map(kind).transpose()?.or(implied),
            says: entry.says.as_ref().map(|says| block.message(says)).transpose()?.unwrap_or_default(),
            basis: entry.basis.ok_or_else(|| missing("basis"))?,
            source: source.ok_or_else(|| missing("source"))?.to_owned(),
        })
    }

    fn outcome(&self, name: &str, branches: Option<&[String]>) -> Result<Then, String> {
        let fixed = OUTCOMES.iter().find(|(known, _)| *known == name).map(|&(_, then)| then);
        let error = || self.vocabulary.errors.get(name).copied().map(Then::Error);
        let branch = || branches.map_or(Some(0), |all| all.iter().position(|known| known == name)).map(Then::Branch);
        fixed.or_else(error).or_else(branch).ok_or_else(|| {
            let known = self.vocabulary.errors.keys().chain(branches.unwrap_or_default()).map(String::as_str);
            format!("unknown result `{name}`{}", suggest(name, known.chain(OUTCOMES.map(|(name, _)| name))))
        })
    }
}

fn bind(scope: &Scope<'_>, param: &Param, arg: &Expr) -> Result<Binding, Mistake> {
    if param.list {
        let (slot, ty) = scope.list(arg)?;
        let fits = super::typing::fits((&Condition::Item, &ty), &param.ty);
        let wrong = || Mistake::new(arg.span.start, format!("expected {} list, found {ty} list", param.ty));
        return if fits { Ok(Binding::List(slot, ty.clone())) } else { Err(wrong()) };
    }
    let value = scope.expect(arg, &param.ty)?;
    // A handle keeps its own kind, so that messages can name it.
    let ty = if param.ty == Type::AnyHandle { scope.compile(arg)?.1 } else { param.ty.clone() };
    Ok(Binding::Scalar(value, ty))
}

fn same_signature(call: &Call, builtin: &Rules) -> Result<(), String> {
    let Some(known) = builtin.call(&call.name) else {
        let hint = suggest(&call.name, builtin.calls.iter().map(|call| call.name.as_str()));
        return Err(format!("this build has no call `{}`{hint}", call.name));
    };
    if (&known.params, &known.branches, known.part) == (&call.params, &call.branches, call.part) {
        return Ok(());
    }
    let param = |p: &Param| format!("{}: {}{}", p.name, p.ty, if p.list { " list" } else { "" });
    let params = known.params.iter().map(param).collect::<Vec<_>>().join(", ");
    let (name, branches, part) = (&call.name, known.branches.join(", "), known.part);
    Err(format!("in this build `{name}` has params {{{params}}}, branches [{branches}] and part: {part}"))
}

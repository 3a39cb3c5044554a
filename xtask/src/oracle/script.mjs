// Asks the TypeScript compiler what each name in a project means, and writes that as JSON.
// Usage: node script.mjs PROJECT ANSWERS

import { writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript-api";

/** @typedef {{ defined: [string, number][] } | "external" | "local"} Meaning */

const [root = ".", answers = "answers.json"] = process.argv.slice(2);
const packages = path.join(path.dirname(fileURLToPath(import.meta.url)), "node_modules/@types");
const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];

/** The project's own options, set up to read all of its files. @returns {ts.CompilerOptions} */
function options() {
  const names = ["tsconfig.app.json", "tsconfig.json", "jsconfig.json"];
  const file = names.map((name) => path.join(root, name)).find((it) => ts.sys.fileExists(it));
  const json = file ? ts.readConfigFile(file, ts.sys.readFile).config : {};
  const own = ts.parseJsonConfigFileContent(json, ts.sys, root).options;
  return {
    strict: true,
    ...own,
    allowJs: true,
    noEmit: true,
    esModuleInterop: true,
    jsx: ts.JsxEmit.Preserve,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    lib: undefined,
    typeRoots: [packages],
    types: ["node", "react"],
    paths: { react: [path.join(packages, "react")], ...own.paths },
    pathsBasePath: own["pathsBasePath"] ?? root,
  };
}

const files = ts.sys.readDirectory(root, EXTENSIONS, ["**/node_modules", "dist", "**/*.min.js"]);
const program = ts.createProgram(files, options());
const checker = program.getTypeChecker();
const ours = new Set(files);

/** Whether it is a local variable, a parameter or a type parameter. @param {ts.Declaration} it */
function isLocal(it) {
  if (ts.isParameter(it)) return !ts.isParameterPropertyDeclaration(it, it.parent);
  if (ts.isTypeParameterDeclaration(it)) return true;
  if (!ts.isVariableDeclaration(it) && !ts.isBindingElement(it)) return false;
  const whole = ts.isBindingElement(it) ? ts.walkUpBindingElementsAndPatterns(it) : it;
  const statement = whole.parent.parent;
  if (!ts.isVariableDeclaration(whole) || !ts.isVariableStatement(statement)) return true;
  if (ts.isSourceFile(statement.parent) || ts.isModuleBlock(statement.parent)) return false;
  const value = it.initializer;
  return !(it === whole && value && (ts.isFunctionLike(value) || ts.isClassExpression(value)));
}

/** @param {ts.Declaration} it @returns {[string, number]} */
function place(it) {
  const file = it.getSourceFile();
  const at = (ts.getNameOfDeclaration(it) ?? it).getStart();
  const line = ts.isSourceFile(it) ? 0 : file.getLineAndCharacterOfPosition(at).line + 1;
  return [path.relative(root, file.fileName), line];
}

/** The value that a CommonJS export gives out, in any of its forms. @param {ts.Declaration} it */
function exportedValue(it) {
  const isProperty = ts.isPropertyAssignment(it) || ts.isShorthandPropertyAssignment(it);
  const assignment = isProperty ? it.parent.parent : ts.isBinaryExpression(it) ? it : it.parent;
  if (!assignment || !ts.isBinaryExpression(assignment)) return undefined;
  if (!/^(module\.)?exports(\.[\w$]+)?$/.test(assignment.left.getText())) return undefined;
  if (isProperty) {
    const isWhole = assignment.left.getText() === "module.exports";
    return !isWhole ? undefined : ts.isPropertyAssignment(it) ? it.initializer : it.name;
  }
  let value = assignment.right;
  while (ts.isBinaryExpression(value) && value.operatorToken.kind === ts.SyntaxKind.EqualsToken) {
    value = value.right;
  }
  return ts.isClassExpression(it) || ts.isFunctionExpression(it) ? undefined : value;
}

/** What a name, `require("a")` or `require("a").b` stands for. The compiler takes only some of these
 * exports for aliases. @param {ts.Expression} value @returns {ts.Symbol | undefined} */
function aliased(value) {
  if (ts.isShorthandPropertyAssignment(value.parent)) {
    return checker.getShorthandAssignmentValueSymbol(value.parent);
  }
  if (ts.isIdentifier(value)) return checker.getSymbolAtLocation(value);
  if (!value.getText().startsWith("require(")) return undefined;
  if (ts.isPropertyAccessExpression(value)) return checker.getSymbolAtLocation(value.name);
  const source = ts.isCallExpression(value) && ts.isIdentifier(value.expression) && value.arguments[0];
  const module = source ? checker.getSymbolAtLocation(source) : undefined;
  return module?.exports?.get(ts.InternalSymbolName.ExportEquals) ?? module;
}

/** @param {ts.Symbol | undefined} symbol @returns {ts.Declaration[]} */
function declarations(symbol, hops = 8) {
  if (!symbol || hops === 0) return [];
  const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return (target.declarations ?? []).flatMap((it) => {
    const value = exportedValue(it);
    const further = value ? declarations(aliased(value), hops - 1) : [];
    if (further.length > 0) return further;
    // The object in `module.exports = {}` is the module itself.
    const isWhole = ts.isBinaryExpression(it) && it.left.getText() === "module.exports";
    if (isWhole && value && ts.isObjectLiteralExpression(value)) return [it, it.getSourceFile()];
    // Nothing of the project's is left of a name that a package gives.
    return value && /^require\([^()]*\)[\w$.]*$/.test(value.getText()) ? [] : [it];
  });
}

/** The members that a key stands for in the type that is expected of its literal.
 * @param {ts.ObjectLiteralExpression | ts.JsxAttributes} literal @param {string} name */
function expectedMembers(literal, name) {
  const type = checker.getContextualType(literal)?.getNonNullableType();
  const parts = !type ? [] : type.isUnion() ? type.types : [type];
  const found = parts.flatMap((part) => declarations(part.getProperty(name)));
  // A type that was inferred from the literal itself says nothing.
  return found.some((it) => it.parent === literal) ? [] : found;
}

/** Each thing that a name refers to. A name that only declares has none.
 * @param {ts.Identifier | ts.PrivateIdentifier} name @returns {ts.Declaration[]} */
function targets(name) {
  const parent = name.parent;
  if (ts.isJsxAttribute(parent)) return expectedMembers(parent.parent, name.text);
  if (ts.isImportSpecifier(parent) || ts.isExportSpecifier(parent)) {
    const isFirst = (parent.propertyName ?? parent.name) === name;
    return isFirst ? declarations(checker.getSymbolAtLocation(parent.name)) : [];
  }
  if (ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === name) {
    if (!ts.isObjectBindingPattern(parent.parent) || parent.dotDotDotToken) return [];
    const type = checker.getTypeAtLocation(parent.parent).getNonNullableType();
    return declarations(type.getProperty(name.text)).filter((it) => it !== parent);
  }
  const isNamed = "name" in parent && parent.name === name;
  if (isNamed && parent.parent && ts.isObjectLiteralExpression(parent.parent)) {
    const isShort = ts.isShorthandPropertyAssignment(parent);
    const value = isShort ? declarations(checker.getShorthandAssignmentValueSymbol(parent)) : [];
    return [...expectedMembers(parent.parent, name.text), ...value];
  }
  const isUse = ts.isPropertyAccessExpression(parent) || ts.isImportClause(parent);
  if (isNamed && !isUse) return [];
  const symbol = checker.getSymbolAtLocation(name);
  const found = declarations(symbol);
  // Inside its constructor, the bare name of a parameter property is the parameter.
  if (!isUse && found.some(ts.isParameter)) return [];
  // In JavaScript, the first assignment to a member declares it.
  const first = symbol?.declarations?.[0];
  if (first && !ts.isImportClause(first) && ts.getNameOfDeclaration(first) === name) return [];
  // The compiler also takes the `a` in `a.b = c` for a declaration of `a`.
  return found.filter((it) => !ts.isIdentifier(it));
}

/** @param {ts.Declaration[]} found @returns {Meaning} */
function meaning(found) {
  const defined = found.filter((it) => ours.has(it.getSourceFile().fileName) && !isLocal(it));
  if (defined.length > 0) return { defined: defined.map(place) };
  return found.every(isLocal) ? "local" : "external";
}

/** These belong to the language and to CommonJS, though the compiler gives them a place in the file. */
const BUILT_IN = new Set(["module", "exports", "prototype"]);

/** @type {{ path: string, at: number, meaning: Meaning }[]} */
const occurrences = [];
for (const file of program.getSourceFiles().filter((it) => ours.has(it.fileName))) {
  // The compiler counts UTF-16 units, and leaves out a byte-order mark.
  let units = 0;
  let bytes = (ts.sys.getFileSize?.(file.fileName) ?? 0) - Buffer.byteLength(file.text);
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (ts.isJsxClosingElement(node)) return;
    const found = ts.isMemberName(node) && !BUILT_IN.has(node.text) ? targets(node) : [];
    if (found.length > 0) {
      bytes += Buffer.byteLength(file.text.slice(units, node.getStart()));
      units = node.getStart();
      const name = path.relative(root, file.fileName);
      occurrences.push({ path: name, at: bytes, meaning: meaning(found) });
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
}
writeFileSync(answers, JSON.stringify(occurrences));

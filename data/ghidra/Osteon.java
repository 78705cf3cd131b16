// Applies the types, prototypes, names and comments of an Osteon project to the same binary.
// @category Osteon

import com.google.gson.Gson;
import ghidra.app.script.GhidraScript;
import ghidra.program.model.address.Address;
import ghidra.program.model.data.*;
import ghidra.program.model.listing.*;
import ghidra.program.model.mem.MemoryAccessException;
import ghidra.program.model.symbol.*;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.GZIPInputStream;

public class Osteon extends GhidraScript {
  /** The JSON of `MODEL`. */
  static class Model {
    String binary;
    boolean isObject;
    List<Item> samples, functions, imports, variables;
    LinkedHashMap<String, Type> types;
  }

  static class Type {
    String kind, name, comment, reading, path, abi;
    int size;
    long count;
    boolean isVariadic;
    Type base, result;
    List<Item> fields, entries, parameters;
  }

  /** A function, a variable, a member, a comment or a sample of code. Each has only some of these. */
  static class Item {
    String address, symbol, name, comment, value, body, bytes;
    long bitOffset, distance;
    int bitSize, offset;
    boolean isMangled, isNoReturn;
    Type type, signature;
    List<String> tags;
    List<Item> locals, comments;
  }

  interface Work {
    void run() throws Exception;
  }

  private static final SourceType SOURCE = SourceType.USER_DEFINED;
  /** C keeps tags apart from typedef names, and so do these. */
  private static final CategoryPath TAGS = new CategoryPath("/osteon");
  private static final CategoryPath TYPEDEFS = new CategoryPath("/osteon/typedefs");
  private static final CategoryPath PROTOTYPES = new CategoryPath("/osteon/prototypes");

  private Model model;
  private DataTypeManager manager;
  /** What Ghidra has added to the file's addresses. */
  private long slide;
  private final Map<Type, DataType> made = new IdentityHashMap<>();
  private final Set<Type> filled = Collections.newSetFromMap(new IdentityHashMap<>());
  private int failures;

  @Override
  public void run() throws Exception {
    var packed = new ByteArrayInputStream(Base64.getDecoder().decode(String.join("", MODEL)));
    model = new Gson().fromJson(new InputStreamReader(new GZIPInputStream(packed), StandardCharsets.UTF_8), Model.class);
    manager = currentProgram.getDataTypeManager();
    if (!model.isObject) slide = findSlide();

    for (Type type : model.types.values()) attempt(type.name, () -> whole(type));
    for (Item function : model.functions) attempt(function.address, () -> applyFunction(function));
    for (Item variable : model.variables) attempt(variable.address, () -> applyVariable(variable));
    Map<String, Item> imports = new HashMap<>();
    for (Item each : model.imports) imports.put(each.name, each);
    for (Function external : currentProgram.getFunctionManager().getExternalFunctions()) {
      Item known = imports.get(external.getName());
      if (known != null) attempt(known.name, () -> describe(external, known));
    }
    println(String.format("Osteon: %d types, %d functions and %d variables; %d failed",
        model.types.size(), model.functions.size(), model.variables.size(), failures));
  }

  /** One thing that Ghidra refuses does not stop the rest. */
  private void attempt(String what, Work work) throws Exception {
    if (monitor.isCancelled()) throw new InterruptedException("cancelled");
    try {
      work.run();
    } catch (Exception error) {
      failures++;
      printerr("Osteon: " + what + ": " + error);
    }
  }

  /** Looks for the samples of code, wherever the program is based. Relocations may have changed a few of them. */
  private long findSlide() throws Exception {
    if (fits(0)) return 0;
    for (Item sample : model.samples) {
      byte[] bytes = Base64.getDecoder().decode(sample.bytes);
      Address found = currentProgram.getMemory().findBytes(currentProgram.getMinAddress(), bytes, null, true, monitor);
      long candidate = found == null ? 0 : found.getOffset() - Long.parseUnsignedLong(sample.address, 16);
      if (fits(candidate)) return candidate;
    }
    throw new IllegalStateException("this script is for " + model.binary + ", and the program has other code");
  }

  private boolean fits(long candidate) {
    int matches = 0;
    for (Item sample : model.samples) {
      byte[] bytes = Base64.getDecoder().decode(sample.bytes);
      try {
        Address address = toAddr(Long.parseUnsignedLong(sample.address, 16) + candidate);
        if (Arrays.equals(bytes, getBytes(address, bytes.length))) matches++;
      } catch (MemoryAccessException | RuntimeException unmapped) {
        // It does not match.
      }
    }
    return 4 * matches >= 3 * model.samples.size();
  }

  /** Null for what an object has no one symbol for. */
  private Address addressOf(Item item) {
    if (!model.isObject) return toAddr(Long.parseUnsignedLong(item.address, 16) + slide);
    if (item.symbol == null) return null;
    List<Symbol> symbols = currentProgram.getSymbolTable().getGlobalSymbols(item.symbol);
    return symbols.size() == 1 ? symbols.get(0).getAddress() : null;
  }

  private void applyFunction(Item item) throws Exception {
    Address entry = addressOf(item);
    if (entry == null) return;
    if (getFunctionAt(entry) == null) {
      disassemble(entry);
      createFunction(entry, null);
    }
    Function function = Objects.requireNonNull(getFunctionAt(entry), "Ghidra makes no function here");
    // A thunk has the prototype of what it jumps to, and would pass this one on to that.
    if (function.isThunk()) function.setThunkedFunction(null);
    label(entry, item);
    describe(function, item);
    if (item.isNoReturn) function.setNoReturn(true);
    for (String tag : item.tags) function.addTag(tag);
    for (Item comment : item.comments) setPreComment(entry.add(comment.distance), plain(comment.body));
    for (Item local : item.locals) attempt(item.address, () -> applyLocal(function, local));
  }

  private void describe(Function function, Item item) throws Exception {
    if (!item.comment.isEmpty()) function.setComment(plain(item.comment));
    Type signature = item.signature;
    if (signature == null) return;
    List<Variable> parameters = new ArrayList<>();
    for (Item each : signature.parameters) {
      Variable parameter = new ParameterImpl(each.name, whole(each.type), currentProgram, SOURCE);
      parameter.setComment(plain(each.comment));
      parameters.add(parameter);
    }
    var compiler = currentProgram.getCompilerSpec();
    boolean isMicrosoft = "Microsoft_x86_64".equals(signature.abi) && compiler.getCallingConvention("MSABI") != null;
    function.updateFunction(isMicrosoft ? "MSABI" : compiler.getDefaultCallingConvention().getName(),
        new ReturnParameterImpl(whole(signature.result), currentProgram), parameters,
        Function.FunctionUpdateType.DYNAMIC_STORAGE_FORMAL_PARAMS, true, SOURCE);
    function.setVarArgs(signature.isVariadic);
  }

  private void applyLocal(Function function, Item item) throws Exception {
    StackFrame frame = function.getStackFrame();
    if (frame.isParameterOffset(item.offset)) return;
    Variable known = frame.getVariableContaining(item.offset);
    DataType type = known != null && known.getStackOffset() == item.offset ? known.getDataType() : Undefined1DataType.dataType;
    if (item.type != null) type = whole(item.type);
    if (type.isZeroLength()) return;
    String name = item.name.isEmpty() ? null : SymbolUtilities.replaceInvalidChars(item.name, true);
    for (Variable other : function.getLocalVariables()) {
      boolean overlaps = other.isStackVariable() && other.getStackOffset() < item.offset + type.getLength()
          && item.offset < other.getStackOffset() + other.getLength();
      if (overlaps) function.removeVariable(other);
    }
    for (Variable other : function.getAllVariables())
      if (other.getName().equals(name)) name += "_" + Integer.toHexString(Math.abs(item.offset));
    function.addLocalVariable(new LocalVariableImpl(name, type, item.offset, currentProgram), SOURCE).setComment(plain(item.comment));
  }

  private void applyVariable(Item item) throws Exception {
    Address address = addressOf(item);
    if (address == null) return;
    label(address, item);
    if (!item.comment.isEmpty()) setPlateComment(address, plain(item.comment));
    DataType type = item.type == null ? null : whole(item.type);
    if (type != null && !type.isZeroLength())
      DataUtilities.createData(currentProgram, address, type, -1, false, DataUtilities.ClearDataMode.CLEAR_ALL_CONFLICT_DATA);
  }

  /** Adds the name as the first of its address, so that the file's own symbol stays. */
  private void label(Address address, Item item) throws Exception {
    Symbol known = getSymbolAt(address);
    if (item.name == null || item.isMangled && known != null && known.getSource() != SourceType.DEFAULT) return;
    createLabel(address, SymbolUtilities.replaceInvalidChars(item.name, true), true, SOURCE);
  }

  /** Ghidra reads `{@execute ...}` and its like in a comment as links. */
  private static String plain(String comment) {
    return comment == null || comment.isEmpty() ? null : comment.replace("{@", "{ @").replace('\0', ' ');
  }

  /** The type, with the members of all that it holds by value. */
  private DataType whole(Type type) throws Exception {
    if (type.kind.equals("defined")) return whole(model.types.get(type.path));
    if (type.base != null && !type.kind.equals("pointer")) whole(type.base);
    DataType made = declared(type);
    if (type.fields != null && filled.add(type)) fill((Composite) made, type);
    return made;
  }

  /** The type as a pointer needs it. A struct or a union may still lack its members. */
  private DataType declared(Type type) throws Exception {
    if (!made.containsKey(type)) made.put(type, declare(type));
    return made.get(type);
  }

  private DataType declare(Type type) throws Exception {
    switch (type.kind) {
      case "defined":
        return declared(model.types.get(type.path));
      case "number":
        return number(type);
      case "pointer":
        return type.size == currentProgram.getDefaultPointerSize()
            ? manager.getPointer(declared(type.base)) : manager.getPointer(declared(type.base), type.size);
      case "array":
      case "vector":
        DataType element = declared(type.base);
        return new ArrayDataType(element, Math.toIntExact(type.count), element.getLength(), manager);
      case "const":
      case "volatile":
        return declared(type.base);
      case "function":
        return prototype(type);
      case "typedef":
        DataType base = declared(type.base);
        return base.getName().equals(type.name) ? base : add(new TypedefDataType(TYPEDEFS, type.name, base, manager));
      case "enum":
        EnumDataType values = new EnumDataType(TAGS, type.name, Math.min(type.size, 8), manager);
        for (Item entry : type.entries) values.add(entry.name, new BigInteger(entry.value).longValue(), plain(entry.comment));
        values.setDescription(plain(type.comment));
        return add(values);
      case "struct":
      case "union":
        return record(type);
      default:
        return VoidDataType.dataType;
    }
  }

  private DataType add(DataType type) {
    return manager.resolve(type, DataTypeConflictHandler.REPLACE_HANDLER);
  }

  /** One from an earlier run is emptied, so that all its uses follow. */
  private DataType record(Type type) {
    Composite blank = type.kind.equals("struct")
        ? new StructureDataType(TAGS, type.name, type.size, manager) : new UnionDataType(TAGS, type.name, manager);
    if (blank instanceof Union && type.size > 0) blank.add(bytes(type.size), "_bytes", null);
    DataType earlier = manager.getDataType(TAGS, type.name);
    if (!(earlier instanceof Composite) || earlier instanceof Union != blank instanceof Union) return add(blank);
    earlier.replaceWith(blank);
    return earlier;
  }

  private void fill(Composite record, Type type) throws Exception {
    record.setDescription(plain(type.comment));
    boolean spansUnion = false;
    for (Item field : type.fields) {
      DataType member = whole(field.type);
      spansUnion |= field.bitSize == 0 && member.getLength() == type.size;
      attempt(type.name + "." + field.name, () -> addMember(record, field, member));
    }
    // Nothing else gives a union its padding.
    if (record instanceof Union && spansUnion && type.size > 0) record.delete(0);
  }

  private void addMember(Composite record, Item field, DataType type) throws Exception {
    String name = field.name.isEmpty() ? null : field.name, comment = plain(field.comment);
    int offset = Math.toIntExact(field.bitOffset / 8), shift = (int) (field.bitOffset % 8);
    if (record instanceof Union && field.bitSize > 0) record.addBitField(type, field.bitSize, name, comment);
    else if (record instanceof Union) record.add(type, name, comment);
    else if (field.bitSize > 0) {
      int width = (shift + field.bitSize + 7) / 8;
      if (currentProgram.getLanguage().isBigEndian()) shift = 8 * width - shift - field.bitSize;
      ((Structure) record).insertBitFieldAt(offset, width, shift, type, field.bitSize, name, comment);
    } else if (type.isZeroLength()) ((Structure) record).insertAtOffset(offset, type, 0, name, comment);
    else ((Structure) record).replaceAtOffset(offset, type, type.getLength(), name, comment);
  }

  /** It is named after its parts, so that equal ones are one. */
  private DataType prototype(Type type) throws Exception {
    DataType result = declared(type.result);
    StringBuilder text = new StringBuilder(result.getPathName() + type.isVariadic);
    List<ParameterDefinition> parameters = new ArrayList<>();
    for (Item each : type.parameters) {
      parameters.add(new ParameterDefinitionImpl(null, declared(each.type), null));
      text.append(",").append(declared(each.type).getPathName());
    }
    String id = UUID.nameUUIDFromBytes(text.toString().getBytes(StandardCharsets.UTF_8)).toString().substring(0, 8);
    FunctionDefinitionDataType prototype = new FunctionDefinitionDataType(PROTOTYPES, "function_" + id, manager);
    prototype.setReturnType(result);
    prototype.setArguments(parameters.toArray(new ParameterDefinition[0]));
    prototype.setVarArgs(type.isVariadic);
    return add(prototype);
  }

  private DataType number(Type type) {
    DataType number;
    switch (type.reading) {
      case "Char":
        return CharDataType.dataType;
      case "Bool":
        return BooleanDataType.dataType;
      case "Signed":
        number = AbstractIntegerDataType.getSignedDataType(type.size, manager);
        break;
      case "Float":
      case "Quad":
        number = AbstractFloatDataType.getFloatDataType(type.size, manager);
        break;
      case "Complex":
        number = type.size == 8 ? FloatComplexDataType.dataType : DoubleComplexDataType.dataType;
        break;
      default:
        number = AbstractIntegerDataType.getUnsignedDataType(type.size, manager);
    }
    return number.clone(manager).getLength() == type.size ? number.clone(manager) : bytes(type.size);
  }

  private DataType bytes(int size) {
    return new ArrayDataType(ByteDataType.dataType, size, 1, manager);
  }

  /** JSON, compressed with gzip, in base64. */
  private static final String[] MODEL = {};
}

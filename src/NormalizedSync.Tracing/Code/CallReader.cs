using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace NormalizedSync.Tracing;

/// <summary>Lists a method's calls, loops and awaits, and follows a field through locals to the call that locks it.</summary>
internal sealed class CallReader
{
    /// <summary>An async iterator numbers its yields downwards from here.</summary>
    private const int FirstYield = -4;

    private static readonly Dictionary<ILOpCode, OperandType> s_operands =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => (ILOpCode)(ushort)code.Value, code => code.OperandType);

    private readonly MetadataNames _names;
    private readonly Dictionary<int, Field?> _locals = [];

    // The last field of each type that was loaded and has had no call yet: the receiver of the next one.
    private readonly Dictionary<string, Field> _receivers = [];

    // The last object that was loaded, if it came from a field: the argument of a Monitor call.
    private Field? _lastObject;

    // What the instruction before loaded, if it was a field: the owner of a field that is loaded next.
    private Field? _owner;

    // The compiler stores the number of an await in its state machine just before it suspends.
    private int _constant = -1;

    public CallReader(MetadataNames names, BlobReader il)
    {
        _names = names;
        (ILOpCode Code, int Operand) previous = default;
        while (il.RemainingBytes > 0)
        {
            int offset = il.Offset;
            byte first = il.ReadByte();
            var code = (ILOpCode)(first == 0xFE ? 0xFE00 | il.ReadByte() : first);
            int operand = ReadOperand(ref il, s_operands.TryGetValue(code, out OperandType type) ? type : throw new BadImageFormatException());
            _owner = previous.Code is ILOpCode.Ldfld or ILOpCode.Ldsfld or ILOpCode.Call or ILOpCode.Callvirt ? _lastObject : null;
            _constant = code is ILOpCode.Ldc_i4_s or ILOpCode.Ldc_i4 ? operand : code is >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4_8 ? (int)code - (int)ILOpCode.Ldc_i4_0 : _constant;
            if (code == ILOpCode.Stfld && _constant is >= 0 or <= FirstYield && names.Member(MetadataTokens.EntityHandle(operand)).Name == "<>1__state")
            {
                Awaits[_constant] = offset;
            }

            if (code is (>= ILOpCode.Stind_ref and <= ILOpCode.Shr_un and not (ILOpCode.And or ILOpCode.Or)) or (>= ILOpCode.Stelem_i and <= ILOpCode.Stelem_ref) or ILOpCode.Stfld or ILOpCode.Stsfld or ILOpCode.Newobj)
            {
                Work.Add(offset);
            }

            if (code is ILOpCode.Call or ILOpCode.Callvirt)
            {
                AddCall(offset, MetadataTokens.EntityHandle(operand), previous);
            }
            else if (code.IsBranch() && operand < 0)
            {
                Loops.Add((il.Offset + operand, offset));
            }
            else
            {
                Follow(code, operand, previous.Code);
            }

            previous = (code, operand);
        }
    }

    public List<Call> Calls { get; } = [];

    public List<(int Start, int End)> Loops { get; } = [];

    /// <summary>The names of the fields and properties that it loads.</summary>
    public HashSet<string> Fields { get; } = [];

    /// <summary>The offsets at which it computes or stores something.</summary>
    public List<int> Work { get; } = [];

    /// <summary>By the state that an async method is suspended in, the offset of that await.</summary>
    public Dictionary<int, int> Awaits { get; } = [];

    private static int ReadOperand(ref BlobReader il, OperandType type)
    {
        switch (type)
        {
            case OperandType.InlineNone:
                return 0;
            case OperandType.ShortInlineBrTarget or OperandType.ShortInlineI:
                return il.ReadSByte();
            case OperandType.ShortInlineVar:
                return il.ReadByte();
            case OperandType.InlineVar:
                return il.ReadUInt16();
            case OperandType.InlineI8 or OperandType.InlineR:
                return (int)il.ReadInt64();
            case OperandType.InlineSwitch:
                for (int targets = il.ReadInt32(); targets > 0; targets--)
                {
                    _ = il.ReadInt32();
                }

                return 0;
            default:
                return il.ReadInt32();
        }
    }

    private void Follow(ILOpCode code, int operand, ILOpCode previous)
    {
        switch (code)
        {
            case ILOpCode.Ldfld or ILOpCode.Ldsfld:
                Load(FieldOf(MetadataTokens.EntityHandle(operand), isStatic: code == ILOpCode.Ldsfld));
                break;
            case (>= ILOpCode.Ldloc_0 and <= ILOpCode.Ldloc_3) or ILOpCode.Ldloc_s:
                Load(_locals.GetValueOrDefault(code == ILOpCode.Ldloc_s ? operand : code - ILOpCode.Ldloc_0));
                break;
            case (>= ILOpCode.Stloc_0 and <= ILOpCode.Stloc_3) or ILOpCode.Stloc_s:
                _locals[code == ILOpCode.Stloc_s ? operand : code - ILOpCode.Stloc_0] = IsConstant(previous) ? null : _lastObject;
                break;
            case not (ILOpCode.Ldloca_s or ILOpCode.Nop) when !IsConstant(code):
                _lastObject = null;
                break;
        }

        static bool IsConstant(ILOpCode code) => code is >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4;
    }

    private void AddCall(int offset, EntityHandle handle, (ILOpCode Code, int Operand) previous)
    {
        Member callee = _names.Member(handle);
        if (previous.Code == ILOpCode.Constrained)
        {
            callee = new(_names.Type(MetadataTokens.EntityHandle(previous.Operand)), callee.Name);
        }
        else if (callee is { Type: "System.Threading.WaitHandle", Name: "WaitOne" } && _lastObject is { Type: "System.Threading.Mutex" or "System.Threading.Semaphore" })
        {
            callee = new(_lastObject.Type, callee.Name);
        }

        Field? field = _receivers.Remove(callee.Type, out Field? receiver) ? receiver : callee.Type.EndsWith("Monitor", StringComparison.Ordinal) ? _lastObject : null;
        bool isEndless = previous.Code == ILOpCode.Ldc_i4_m1 || (previous.Code == ILOpCode.Ldsfld && _names.Member(MetadataTokens.EntityHandle(previous.Operand)).Name == "InfiniteTimeSpan");
        Calls.Add(new(offset, callee, _names.LocalToken(handle), field, isEndless)
        {
            Parameters = callee.BlocksOn is null ? [] : _names.Parameters(handle),
            Result = callee.Name is "GetAwaiter" or "SetResult" ? _names.TypeArgument(handle) : "",
            IsOnNewObject = previous.Code == ILOpCode.Newobj,
        });

        // A method that is compiled without a state machine has no states, so its awaits get numbers that no state has.
        if (callee.Type == "System.Runtime.CompilerServices.AsyncHelpers")
        {
            Awaits[int.MaxValue - offset] = offset;
        }

        Load(callee.NameStarts("get_") && callee.Name != "get_Item" ? FieldOf(handle, _names.IsStaticMethod(handle)) : null);
    }

    private void Load(Field? field)
    {
        _lastObject = field;
        if (field is not null)
        {
            _ = Fields.Add(field.Name);
        }

        if (field is { Type.Length: > 0 })
        {
            _receivers[field.Type is "System.Threading.AutoResetEvent" or "System.Threading.ManualResetEvent" ? "System.Threading.EventWaitHandle" : field.Type] = field;
        }
    }

    private Field? FieldOf(EntityHandle handle, bool isStatic)
    {
        Member member = _names.Member(handle);
        string name = member.NameStarts("get_") ? member.Name["get_".Length..] : MethodName.Variable(member.Name);
        return name.Length > 0 && _names.ValueType(handle) is { } type ? new(member.Type, name, type, isStatic, isStatic ? null : _owner) : null;
    }
}

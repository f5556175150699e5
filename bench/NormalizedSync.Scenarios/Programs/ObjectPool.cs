using System.Text;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>Threads rent a string builder, fill it and return it: two very short holds for each operation.</summary>
internal sealed class ObjectPool : SmallProgram
{
    private readonly LockObject _gate = new();
    private readonly Stack<StringBuilder> _free = new();
    private int _created;
    private long _returns;

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long uses = 0;
        for (; worker.Next(); uses++)
        {
            string name = Text.Word(random);
            StringBuilder builder = Rent();
            string element = builder.Append('<').Append(name).Append("></").Append(name).Append('>').ToString();
            Return(builder.Clear());
            Expect((2 * name.Length) + 5, element.Length, "Length of an element");
        }

        return uses;
    }

    public override void Check(long total)
    {
        Expect(total, _returns, "Returns");
        Expect(_created, _free.Distinct().Count(), "Builders in the pool");
    }

    private StringBuilder Rent()
    {
        lock (_gate)
        {
            if (_free.Count > 0)
            {
                return _free.Pop();
            }

            _created++;
        }

        return new StringBuilder();
    }

    private void Return(StringBuilder builder)
    {
        lock (_gate)
        {
            _returns++;
            _free.Push(builder);
        }
    }
}

using System.Globalization;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>A table of sessions behind a semaphore with one permit, as code that also has asynchronous callers keeps it.</summary>
internal sealed class Sessions : SmallProgram, IDisposable
{
    private const int PagesPerSession = 8;

    private readonly SemaphoreSlim _mutex = new(1, 1);
    private readonly Dictionary<string, List<string>> _pagesByUser = [];
    private long _ended;

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long visits = 0;
        for (; worker.Next(); visits++)
        {
            Visit("user-" + random.Next(2000).ToString(CultureInfo.InvariantCulture), Text.Sentence(random, words: 3).Replace(' ', '/'));
        }

        return visits;
    }

    public override void Check(long total) => Expect(total, (_ended * PagesPerSession) + _pagesByUser.Values.Sum(pages => pages.Count), "Visits");

    public void Dispose() => _mutex.Dispose();

    private void Visit(string user, string page)
    {
        _mutex.Wait();
        try
        {
            if (!_pagesByUser.TryGetValue(user, out List<string>? pages))
            {
                _pagesByUser[user] = pages = [];
            }

            pages.Add(page);
            if (pages.Count == PagesPerSession)
            {
                _pagesByUser.Remove(user);
                _ended++;
            }
        }
        finally
        {
            _mutex.Release();
        }
    }
}

using Google.Protobuf;
using Rinkside.Wire;

namespace Rinkside;

/// <summary>
/// What clients are to see of one channel. It follows the live rows wherever a value has moved past
/// the threshold, and keeps no history but the frame in which each row and cell last changed.
/// </summary>
sealed class PublishedCopy
{
    const int CellRowWidth = 3; // slot, index, value

    readonly Rows live, copy;
    readonly ulong[] rowChangedIn;
    readonly ulong[]? cellChangedIn; // of a sparse channel

    public PublishedCopy(Rows live)
    {
        (this.live, copy) = (live, new Rows(live.Channel, live.Slots));
        for (int slot = 0; slot < live.Slots; slot++) live[slot].CopyTo(copy[slot]);
        rowChangedIn = Enumerable.Repeat(1UL, live.Slots).ToArray();
        if (live.Channel.CellId != 0) cellChangedIn = Enumerable.Repeat(1UL, live.Slots * live.Width).ToArray();
    }

    public void Refresh(ulong frame, bool[] started)
    {
        float threshold = live.Channel.Threshold;
        for (int slot = 0; slot < live.Slots; slot++)
        {
            Span<float> now = live[slot], published = copy[slot];
            for (int index = 0; index < now.Length; index++)
            {
                // NaN counts as a move, so that it is sent and the client reports it.
                if (!started[slot] && Math.Abs(now[index] - published[index]) <= threshold) continue;
                published[index] = now[index];
                rowChangedIn[slot] = frame;
                if (cellChangedIn != null) cellChangedIn[slot * live.Width + index] = frame;
            }
        }
    }

    /// <summary>All that changed after frame <paramref name="since"/>; everything, if that is 0.</summary>
    public IEnumerable<CustomVector> Changes(ulong since)
    {
        CustomVector rows = new() { Id = live.Channel.Id }, cells = new() { Id = live.Channel.CellId };
        var data = new List<byte>();
        for (int slot = 0; slot < live.Slots; slot++)
        {
            if (rowChangedIn[slot] <= since) continue;
            if (ChangedCells(slot, since) is { } changed && changed.Count * CellRowWidth <= live.Width)
            {
                foreach (int index in changed) cells.Values.Add(new[] { slot, index, copy[slot][index] });
                continue;
            }
            rows.Values.Add(slot);
            foreach (float value in copy[slot])
                if (live.Channel.HoldsBytes) data.Add((byte)value);
                else rows.Values.Add(value);
        }
        rows.Data = ByteString.CopyFrom(data.ToArray());
        return new[] { rows, cells }.Where(vector => vector.Values.Count > 0);
    }

    List<int>? ChangedCells(int slot, ulong since) => cellChangedIn is not { } frames
        ? null
        : Enumerable.Range(0, live.Width).Where(index => frames[slot * live.Width + index] > since).ToList();
}

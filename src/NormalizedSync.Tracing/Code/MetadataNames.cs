using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace NormalizedSync.Tracing;

/// <summary>Turns the tokens in IL into names, spelt as the runtime's events spell them.</summary>
internal sealed class MetadataNames(MetadataReader metadata)
{
    /// <summary>Far deeper than types nest. It ends a cycle in a damaged file.</summary>
    private const int DeepestNesting = 32;

    public Member Member(EntityHandle handle)
    {
        (EntityHandle type, StringHandle name, _) = Parts(handle);
        return new(Type(type), metadata.GetString(name));
    }

    /// <summary>The type of a field, or what a method returns. Null for a number or a struct.</summary>
    public string? ValueType(EntityHandle handle)
    {
        BlobReader signature = metadata.GetBlobReader(Parts(handle).Signature);
        if (signature.ReadSignatureHeader() is { Kind: SignatureKind.Method })
        {
            _ = signature.ReadCompressedInteger();
        }

        return (SignatureTypeKind)signature.ReadByte() switch
        {
            SignatureTypeKind.Class => Type(signature.ReadTypeHandle()),
            (SignatureTypeKind)SignatureTypeCode.GenericTypeInstance => signature.ReadSignatureTypeCode() == SignatureTypeCode.TypeHandle ? Type(signature.ReadTypeHandle()) : "",
            (SignatureTypeKind)SignatureTypeCode.Object or (SignatureTypeKind)SignatureTypeCode.SZArray => "",
            _ => null,
        };
    }

    public bool IsStaticMethod(EntityHandle handle) =>
        metadata.GetBlobReader(Parts(handle).Signature).ReadSignatureHeader() is { Kind: SignatureKind.Method, IsInstance: false };

    /// <summary>The types of a method's parameters. Those of arrays, references and generic types are empty.</summary>
    public List<string> Parameters(EntityHandle handle)
    {
        BlobReader signature = metadata.GetBlobReader(Parts(handle).Signature);
        _ = signature.ReadSignatureHeader().IsGeneric ? signature.ReadCompressedInteger() : 0;
        List<string> types = [];
        for (int count = signature.ReadCompressedInteger(); count >= 0; count--)
        {
            types.Add(ReadType(ref signature, 0));
        }

        // The first is what it returns.
        return types[1..];
    }

    /// <summary>The first type argument of a called method's type. Empty if there is none, or it is generic itself.</summary>
    public string TypeArgument(EntityHandle handle)
    {
        if (Parts(handle).Type is not { Kind: HandleKind.TypeSpecification } type)
        {
            return "";
        }

        BlobReader signature = metadata.GetBlobReader(metadata.GetTypeSpecification((TypeSpecificationHandle)type).Signature);
        return signature.ReadSignatureTypeCode() == SignatureTypeCode.GenericTypeInstance && ReadType(ref signature, 0).Length > 0 && signature.ReadCompressedInteger() > 0 ? ReadType(ref signature, 0) : "";
    }

    /// <summary>The token of a called method that this module defines, or 0.</summary>
    public int LocalToken(EntityHandle handle) =>
        Definition(handle) is { Kind: HandleKind.MethodDefinition } method ? MetadataTokens.GetToken(method) : 0;

    public string Type(EntityHandle handle, int depth = 0)
    {
        switch (handle.Kind)
        {
            case HandleKind.TypeDefinition when depth < DeepestNesting:
                TypeDefinition definition = metadata.GetTypeDefinition((TypeDefinitionHandle)handle);
                return Join(definition.IsNested ? definition.GetDeclaringType() : default(EntityHandle), definition.Namespace, definition.Name);
            case HandleKind.TypeReference when depth < DeepestNesting:
                TypeReference reference = metadata.GetTypeReference((TypeReferenceHandle)handle);
                return Join(reference.ResolutionScope.Kind == HandleKind.TypeReference ? reference.ResolutionScope : default, reference.Namespace, reference.Name);
            case HandleKind.TypeSpecification when depth < DeepestNesting:
                BlobReader signature = metadata.GetBlobReader(metadata.GetTypeSpecification((TypeSpecificationHandle)handle).Signature);
                return signature.ReadSignatureTypeCode() == SignatureTypeCode.GenericTypeInstance && signature.ReadSignatureTypeCode() == SignatureTypeCode.TypeHandle
                    ? Type(signature.ReadTypeHandle(), depth + 1)
                    : "";
            default:
                return "";
        }

        string Join(EntityHandle outer, StringHandle space, StringHandle name) =>
            (outer.IsNil ? $"{metadata.GetString(space)}.".TrimStart('.') : Type(outer, depth + 1) + "+") + metadata.GetString(name);
    }

    private string ReadType(ref BlobReader signature, int depth)
    {
        SignatureTypeCode code = depth < DeepestNesting ? signature.ReadSignatureTypeCode() : throw new BadImageFormatException();
        switch (code)
        {
            case SignatureTypeCode.TypeHandle:
                return Type(signature.ReadTypeHandle());
            case SignatureTypeCode.RequiredModifier or SignatureTypeCode.OptionalModifier:
                _ = signature.ReadTypeHandle();
                return ReadType(ref signature, depth + 1);
            case SignatureTypeCode.GenericTypeParameter or SignatureTypeCode.GenericMethodParameter:
                _ = signature.ReadCompressedInteger();
                return "";
            case SignatureTypeCode.SZArray or SignatureTypeCode.ByReference or SignatureTypeCode.Pointer or SignatureTypeCode.GenericTypeInstance:
                _ = ReadType(ref signature, depth + 1);
                for (int arguments = code == SignatureTypeCode.GenericTypeInstance ? signature.ReadCompressedInteger() : 0; arguments > 0; arguments--)
                {
                    _ = ReadType(ref signature, depth + 1);
                }

                return "";
            default:
                return $"System.{code}";
        }
    }

    private EntityHandle Definition(EntityHandle handle) =>
        handle.Kind == HandleKind.MethodSpecification ? metadata.GetMethodSpecification((MethodSpecificationHandle)handle).Method : handle;

    private (EntityHandle Type, StringHandle Name, BlobHandle Signature) Parts(EntityHandle handle)
    {
        handle = Definition(handle);
        switch (handle.Kind)
        {
            case HandleKind.MethodDefinition:
                MethodDefinition method = metadata.GetMethodDefinition((MethodDefinitionHandle)handle);
                return (method.GetDeclaringType(), method.Name, method.Signature);
            case HandleKind.FieldDefinition:
                FieldDefinition field = metadata.GetFieldDefinition((FieldDefinitionHandle)handle);
                return (field.GetDeclaringType(), field.Name, field.Signature);
            default:
                MemberReference reference = metadata.GetMemberReference((MemberReferenceHandle)handle);
                return (reference.Parent, reference.Name, reference.Signature);
        }
    }
}
